import { join } from 'node:path';
import type { Paths } from '../../../platform/system/paths.ts';

/** Holds each confined server's private home, which outlasts its processes. */
export const homesIn = ({ stateDir }: Paths): string => join(stateDir, 'homes');

/** Holds what each confined process needs while it runs. */
export const sandboxesIn = ({ stateDir }: Paths): string => join(stateDir, 'sandboxes');
