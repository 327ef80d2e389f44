import { render } from 'preact';
import { plugIn } from '../../ui/console/plug-ins.tsx';
import { plugIns } from '../plug-ins.ts';
import '../../ui/base.css';
import './console.css';
import '../../ui/console/parts/parts.css';
import { loadPreferredLanguage } from '../../ui/i18n.ts';
import { App } from './app.tsx';
import { enter } from './entry.ts';

plugIn([
  ...plugIns,
  { pages: [{ id: 'settings', order: 1000, load: async () => (await import('./settings.tsx')).SettingsPage }] },
]);
enter();
loadPreferredLanguage().then(() => render(<App />, document.body));
