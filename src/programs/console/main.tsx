import { render } from 'preact';
import { inListOrder } from '../../features/list.ts';
import { type PlugIn, plugIn } from '../../ui/console/plug-ins.tsx';
import '../../ui/base.css';
import './console.css';
import '../../ui/console/parts/parts.css';
import { loadPreferredLanguage } from '../../ui/i18n.ts';
import { App } from './app.tsx';
import { enter } from './entry.ts';

plugIn([
  ...Object.values(import.meta.glob<PlugIn>('../../platform/*/console/index.ts', { eager: true, import: 'default' })),
  ...inListOrder(import.meta.glob<PlugIn>('../../features/*/console/index.ts', { eager: true, import: 'default' })),
  ...inListOrder(import.meta.glob<PlugIn>('../../features/*/console/signing.ts', { eager: true, import: 'default' })),
  { pages: [{ id: 'settings', order: 1000, load: async () => (await import('./settings.tsx')).SettingsPage }] },
]);
enter();
loadPreferredLanguage().then(() => render(<App />, document.body));
