import { render } from 'preact';
import '../../ui/base.css';
import '../console/console.css';
import '../../ui/console/parts/parts.css';
import './sign.css';
import { inListOrder } from '../../features/list.ts';
import { signLinkClient } from '../../platform/passkeys/console/ceremony.ts';
import { type PlugIn, plugIn } from '../../ui/console/plug-ins.tsx';
import { loadPreferredLanguage } from '../../ui/i18n.ts';
import { SignPage } from './page.tsx';

plugIn(
  inListOrder(import.meta.glob<PlugIn>('../../features/*/console/signing.ts', { eager: true, import: 'default' })),
);
// Another request's link differs only after the #, which loads no new page by itself.
addEventListener('hashchange', () => location.reload());
loadPreferredLanguage().then(() => render(<SignPage link={signLinkClient(location.href)} />, document.body));
