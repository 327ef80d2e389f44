import { inListOrder } from '../../features/list.ts';
import type { DesktopPart } from '../../ui/desktop/app.ts';

export const parts: DesktopPart[] = inListOrder(
  import.meta.glob<DesktopPart>('../../features/*/desktop/index.tsx', { eager: true, import: 'default' }),
);
