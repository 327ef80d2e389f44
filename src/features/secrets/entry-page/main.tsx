import { render } from 'preact';
import '../../../ui/base.css';
import './secret.css';
import { apiClient } from '../../../platform/contract/api-client.ts';
import { clientOver } from '../../../platform/contract/client.ts';
import { loadPreferredLanguage } from '../../../ui/i18n.ts';
import { relayedBase } from '../../../ui/relayed-base.ts';
import { SecretPage } from './page.tsx';

// Chat programs add punctuation to a link, and escape its underscores.
const token = /[\w-]{43}/.exec(location.hash.replace(/\\|%5C/gi, ''))?.[0] ?? 'none';
const hostId = /^\/h\/(\w+)/.exec(location.pathname)?.[1];
// Through a relay the host's address can change, so each call looks it up.
const api = clientOver(async (...request) =>
  apiClient(`${hostId ? await relayedBase(hostId) : '/s'}/api/v1`, token)(...request),
);

addEventListener('hashchange', () => location.reload());
loadPreferredLanguage().then(() => render(<SecretPage api={api} />, document.body));
