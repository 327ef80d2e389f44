import { type ESTree, type Plugin, parseSync, transformWithOxc, Visitor } from 'vite';

const ROUTES = /\/contract\/[\w-]*routes\.ts$/;
const CLIENT = '?client';

/**
 * Gives a caller a copy of each file of routes that holds only their methods, paths and topics. No page or command
 * then loads zod, or the service's checks. `isCaller` picks the importers that get it.
 */
export function clientRoutes(isCaller: (importer: string) => boolean = () => true): Plugin {
  return {
    name: 'client-routes',
    enforce: 'pre',
    resolveId: {
      filter: { id: /routes\.ts$/ },
      async handler(id, importer) {
        if (!importer || !isCaller(importer)) return undefined;
        const file = (await this.resolve(id, importer))?.id ?? '';
        return ROUTES.test(file) ? file + CLIENT : undefined;
      },
    },
    transform: async (source, id) => (id.endsWith(CLIENT) ? { code: await forCallers(source), map: null } : undefined),
  };
}

export async function forCallers(source: string): Promise<string> {
  const { program } = parseSync('routes.ts', source);
  const cuts: { start: number; end: number; text: string }[] = [];
  new Visitor({
    CallExpression({ callee, arguments: [, , terms] }) {
      if (callee.type !== 'Identifier' || callee.name !== 'route' || terms?.type !== 'ObjectExpression') return;
      const topics = terms.properties.find((each) => each.type === 'Property' && isNamed(each.key, 'topics'));
      cuts.push({ ...terms, text: `{${topics ? source.slice(topics.start, topics.end) : ''}}` });
    },
  }).visit(program);
  const cut = cuts.reduceRight((text, each) => text.slice(0, each.start) + each.text + text.slice(each.end), source);
  // The compiler drops each import that nothing uses any more.
  const options = { typescript: { onlyRemoveTypeImports: false }, tsconfig: false } as const;
  return (await transformWithOxc(cut, 'routes.ts', options)).code;
}

function isNamed(key: ESTree.PropertyKey, name: string): boolean {
  return key.type === 'Identifier' && key.name === name;
}
