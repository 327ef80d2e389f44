import type { DesktopPart } from './app.ts';
import { dryRuns } from './dry-runs.tsx';
import { tabs } from './tabs.tsx';

export const parts: DesktopPart[] = [dryRuns, tabs];
