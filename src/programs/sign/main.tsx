import { render } from 'preact';
import '../../ui/base.css';
import '../console/console.css';
import '../../ui/console/parts/parts.css';
import './sign.css';
import { signLinkClient } from '../../platform/passkeys/console/ceremony.ts';
import { loadPreferredLanguage } from '../../ui/i18n.ts';
import { SignPage } from './page.tsx';

// Another request's link differs only after the #, which loads no new page by itself.
addEventListener('hashchange', () => location.reload());
loadPreferredLanguage().then(() => render(<SignPage link={signLinkClient(location.href)} />, document.body));
