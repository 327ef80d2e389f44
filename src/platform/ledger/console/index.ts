import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'ledger', order: 90, load: async () => (await import('./page.tsx')).LedgerPage }],
} satisfies PlugIn;
