import type { StartRequest } from './schemas.ts';

/** What the `GHOST_RUN_` variables of this process ask of a dry run. */
export function settingsInVariables(): Pick<StartRequest, 'copy' | 'testCommand' | 'ignore'> {
  const { GHOST_RUN_TEST, GHOST_RUN_IGNORE, GHOST_RUN_COPY_STRATEGY = '' } = process.env;
  return {
    copy: ['copy', 'reflink'].includes(GHOST_RUN_COPY_STRATEGY),
    testCommand: GHOST_RUN_TEST || undefined,
    ignore: GHOST_RUN_IGNORE?.split(',').map((pattern) => pattern.trim()),
  };
}
