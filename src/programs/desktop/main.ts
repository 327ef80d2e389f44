import type { PluginContext } from '@hermes/plugin-sdk';
import { inListOrder } from '../../features/list.ts';
import { connect, type DesktopPart } from '../../ui/desktop/app.ts';

const parts = inListOrder(
  import.meta.glob<DesktopPart>('../../features/*/desktop/index.tsx', { eager: true, import: 'default' }),
);

export default {
  id: 'sharelet',
  name: 'Sharelet',
  register(ctx: PluginContext): void {
    connect(ctx);
    for (const part of parts) part.register?.(ctx, parts);
  },
};
