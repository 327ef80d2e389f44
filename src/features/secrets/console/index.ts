import type { PlugIn } from '../../../ui/console/plug-ins.tsx';

export default {
  pages: [{ id: 'secrets', order: 40, load: async () => (await import('./page.tsx')).SecretsPage }],
} satisfies PlugIn;
