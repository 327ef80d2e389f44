import { join } from 'node:path';
import { root } from './service.ts';

/** A test file that calls `createHermes` runs twice: vitest.config.ts sets this for the second time. */
export const isLaterHermes = process.env.TEST_HERMES === 'later';

export const hermesBin = join(root, '.cache', isLaterHermes ? 'later-hermes' : 'hermes', 'bin');

/** The tools that the later version has renamed. */
export const hermesTools = isLaterHermes
  ? { process: 'process_manage', todo: 'todo_list', cron: 'cronjob_manage' }
  : { process: 'process', todo: 'todo', cron: 'cronjob' };
