import type { DesktopPart } from './app.ts';
import { dryRuns } from './dry-runs.tsx';
import { secretsPart } from './secrets.tsx';
import { tabs } from './tabs.tsx';

export const parts: DesktopPart[] = [secretsPart, dryRuns, tabs];
