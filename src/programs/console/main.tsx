import { render } from 'preact';
import { plugIn } from '../../ui/console/plug-ins.tsx';
import { plugIns } from '../plug-ins.ts';
import '../../ui/base.css';
import './console.css';
import '../../ui/console/parts/parts.css';
import { extensionOrigin } from '../../features/tabs/contract/tabs.ts';
import { loadPreferredLanguage } from '../../ui/i18n.ts';
import { App } from './app.tsx';
import { enter } from './entry.ts';

// Sharelet's extension then keeps agents off this console, whichever service it is paired with.
globalThis.chrome?.runtime?.sendMessage(new URL(extensionOrigin).host, 'console').catch(() => {});

plugIn([
  ...plugIns,
  { pages: [{ id: 'settings', order: 1000, load: async () => (await import('./settings.tsx')).SettingsPage }] },
]);
enter();
loadPreferredLanguage().then(() => render(<App />, document.body));
