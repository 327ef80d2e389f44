import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'dry-runs', order: 50, load: async () => (await import('./page.tsx')).DryRunsPage }],
  slots: {
    requestLinks: {
      order: 20,
      when: ({ approval }) => approval.state === 'pending' && typeof approval.action.dryRun === 'string',
      load: async () => (await import('./review-link.tsx')).ReviewLink,
    },
  },
} satisfies PlugIn;
