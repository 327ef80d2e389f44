import { render } from 'preact';
import '../ui/base.css';
import './console.css';
import './parts/parts.css';
import { loadPreferredLanguage } from '../ui/i18n.ts';
import { App } from './app.tsx';
import { enter } from './entry.ts';

enter();
loadPreferredLanguage().then(() => render(<App />, document.body));
