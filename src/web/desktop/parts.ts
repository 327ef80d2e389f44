import type { DesktopPart } from './app.ts';
import { tabs } from './tabs.tsx';

export const parts: DesktopPart[] = [tabs];
