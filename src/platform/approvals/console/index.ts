import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'approvals', order: 70, load: async () => (await import('./page.tsx')).ApprovalsPage }],
} satisfies PlugIn;
