import { type ESTree, type Plugin, parseSync, Visitor } from 'vite';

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
    async resolveId(id, importer) {
      if (!importer || !id.endsWith('routes.ts') || !isCaller(importer)) return undefined;
      const file = (await this.resolve(id, importer))?.id ?? '';
      return ROUTES.test(file) ? file + CLIENT : undefined;
    },
    transform: (source, id) => (id.endsWith(CLIENT) ? { code: forCallers(source), map: null } : undefined),
  };
}

export function forCallers(source: string): string {
  const { program } = parseSync('routes.ts', source);
  const cuts: { start: number; end: number; text: string }[] = [];
  new Visitor({
    CallExpression({ callee, arguments: [, , terms] }) {
      if (callee.type !== 'Identifier' || callee.name !== 'route' || terms?.type !== 'ObjectExpression') return;
      const topics = terms.properties.find((each) => each.type === 'Property' && isNamed(each.key, 'topics'));
      cuts.push({ ...terms, text: `{${topics ? source.slice(topics.start, topics.end) : ''}}` });
    },
  }).visit(program);
  const imports = program.body.filter((node) => node.type === 'ImportDeclaration');
  const importsEnd = imports.at(-1)?.end ?? 0;
  const rest = cuts
    .reduceRight((text, cut) => text.slice(0, cut.start) + cut.text + text.slice(cut.end), source)
    .slice(importsEnd);
  const isUsed = ({ local }: ESTree.ImportDeclarationSpecifier): boolean =>
    new RegExp(`\\b${local.name}[.(\\]]`).test(rest);
  const kept = imports.filter(({ specifiers }) => specifiers.some(isUsed));
  return kept.map(({ start, end }) => source.slice(start, end)).join('\n') + rest;
}

function isNamed(key: ESTree.PropertyKey, name: string): boolean {
  return key.type === 'Identifier' && key.name === name;
}
