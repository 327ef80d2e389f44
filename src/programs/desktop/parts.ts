import type { DesktopPart } from '../../ui/desktop/app.ts';
import { dryRuns } from '../../features/dry-runs/desktop/index.tsx';
import { secretsPart } from '../../features/secrets/desktop/index.tsx';
import { tabs } from '../../features/tabs/desktop/index.tsx';

export const parts: DesktopPart[] = [secretsPart, dryRuns, tabs];
