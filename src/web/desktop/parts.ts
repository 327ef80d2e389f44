import type { DesktopPart } from './app.ts';

export const parts: DesktopPart[] = [];
