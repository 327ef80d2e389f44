import { render } from 'preact';
import '../../../ui/base.css';
import './guest.css';
import { loadPreferredLanguage } from '../../../ui/i18n.ts';
import { GuestPage } from './page.tsx';
import { tokenIn } from './token.ts';
import { startVisit } from './visit.ts';
import { pause } from './waiting.ts';

const token = tokenIn(location.hash);
const visit = token ? startVisit(token) : undefined;

// Links differ only in their fragment, so a browser opens a second one without loading the page again.
addEventListener('hashchange', () => tokenIn(location.hash) === token || location.reload());

loadPreferredLanguage().then(
  () => render(<GuestPage visit={visit} />, document.body),
  () => pause(5_000).then(() => location.reload()),
);
