import { show } from './page.ts';
import { Questions } from './questions.tsx';

void show(
  <main class="stack">
    <h1>Sharelet</h1>
    <Questions />
  </main>,
);
