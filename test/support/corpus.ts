import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from './service.ts';

const folder = process.env.SHARELET_CORPUS ?? join(root, '../shared/corpus/tools');

export const noCorpus = `There is no corpus of tool definitions at ${folder}. SHARELET_CORPUS names another folder.`;

/** Real servers' `tools/list` replies, which are kept outside the project. Empty if they are not there. */
export function toolsByServer() {
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return Object.fromEntries(
    files.map((file) => [basename(file, '.json'), JSON.parse(readFileSync(join(folder, file), 'utf8')).tools]),
  );
}
