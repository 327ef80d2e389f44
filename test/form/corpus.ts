import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from '../support/service.ts';

const folder = process.env.SHARELET_CORPUS ?? join(root, '../shared/corpus/tools');

export const noCorpus = `There is no corpus of tool definitions at ${folder}. SHARELET_CORPUS names another folder.`;

/** Real servers' `tools/list` replies, which are kept outside the project. Destructive tools are left out. */
export function corpusTools() {
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) =>
    JSON.parse(readFileSync(join(folder, file), 'utf8'))
      .tools.filter(({ annotations }) => !annotations?.destructiveHint)
      .map(({ name, description, inputSchema }) => ({
        name: `${basename(file, '.json')}.${name}`,
        description,
        inputSchema,
      })),
  );
}
