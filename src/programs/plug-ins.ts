import { inListOrder } from '../features/list.ts';
import type { PlugIn } from '../ui/console/plug-ins.tsx';

/** For the console and the signing page. */
export const plugIns: PlugIn[] = [
  ...Object.values(import.meta.glob<PlugIn>('../platform/*/console/index.ts', { eager: true, import: 'default' })),
  ...inListOrder(import.meta.glob<PlugIn>('../features/*/console/index.ts', { eager: true, import: 'default' })),
];
