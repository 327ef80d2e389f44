import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import MessageFormat from '@messageformat/core';
import compileModule from '@messageformat/core/lib/compile-module.js';
import type { Plugin } from 'vite';
import { languages } from '../src/ui/languages.ts';
import { filesIn } from './files.ts';

/**
 * Compiles ICU messages to functions, one module per language, so that a page loads one language
 * and no parser. `virtual:catalogs` maps each language to its loader, and `virtual:catalogs/all` to its messages.
 */
export function catalogs(includesArea: (area: string) => boolean): Plugin {
  return {
    name: 'catalogs',
    enforce: 'pre',
    async resolveId(id, importer) {
      if (id.startsWith('virtual:catalog')) return `\0${id}`;
      // Each language gets its own copy of the plural code, which would otherwise cost a request.
      const tag = /(?:virtual:catalog\/|\?language=)([\w-]+)$/.exec(importer ?? '')?.[1];
      return tag && `${(await this.resolve(id, importer))?.id}?language=${tag}`;
    },
    load(id) {
      if (id === '\0virtual:catalogs') {
        const loaders = Object.keys(languages).map((tag) => `'${tag}': () => import('virtual:catalog/${tag}')`);
        return `export default { ${loaders.join(', ')} };`;
      }
      if (id === '\0virtual:catalogs/all') {
        const tags = Object.keys(languages);
        const imports = tags.map((tag, index) => `import catalog${index} from 'virtual:catalog/${tag}';`);
        return `${imports.join('')} export default { ${tags.map((tag, index) => `'${tag}': catalog${index}`)} };`;
      }
      if (!id.startsWith('\0virtual:catalog/')) return undefined;
      const tag = basename(id);
      const [english, translated] = [messagesIn('en'), messagesIn(tag)];
      const areas = Object.keys(english).filter(includesArea);
      const messages = Object.fromEntries(areas.map((area) => [area, { ...english[area], ...translated[area] }]));
      // A message with no translation stays English, whose plural cases another language may lack.
      const format = new MessageFormat(tag, { localeCodeFromKey: () => null, strictPluralKeys: false });
      return compileModule(format, messages);
    },
  };
}

/** By area. Files of one name, in any folder's `locales/TAG/`, make one area, so a feature can add to a shared one. */
export function messagesIn(tag: string): Record<string, Record<string, string>> {
  const areas: Record<string, Record<string, string>> = {};
  for (const file of filesIn('src', new RegExp(`/locales/${tag}/[\\w-]+\\.json$`))) {
    const area = basename(file, '.json');
    const added: Record<string, string> = JSON.parse(readFileSync(file, 'utf8'));
    const taken = Object.keys(added).find((key) => key in (areas[area] ?? {}));
    if (taken) throw new Error(`${file} has the key "${taken}", which another ${area}.json has too.`);
    areas[area] = { ...areas[area], ...added };
  }
  return areas;
}
