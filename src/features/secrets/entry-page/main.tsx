import { render } from 'preact';
import '../../../ui/base.css';
import './secret.css';
import { loadPreferredLanguage } from '../../../ui/i18n.ts';
import { requestClient } from './client.ts';
import { SecretPage } from './page.tsx';

// Chat programs add punctuation to a link, and escape its underscores.
const token = /[\w-]{43}/.exec(location.hash.replace(/\\|%5C/gi, ''))?.[0] ?? 'none';

addEventListener('hashchange', () => location.reload());
loadPreferredLanguage().then(() => render(<SecretPage api={requestClient(token)} />, document.body));
