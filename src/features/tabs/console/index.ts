import type { PlugIn } from '../../../ui/console/plug-ins.tsx';
import { extensionOrigin } from '../contract/tabs.ts';

// Runs as any page of the console loads, signed in or not. The extension then keeps agents off this console,
// whichever service it is paired with.
globalThis.chrome?.runtime?.sendMessage(new URL(extensionOrigin).host, 'console').catch(() => {});

export default {
  pages: [{ id: 'tabs', order: 60, load: async () => (await import('./page.tsx')).TabsPage }],
} satisfies PlugIn;
