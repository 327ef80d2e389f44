import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'vite';
import { expect, test } from 'vitest';
import { root } from '../support/service.ts';

const base = ['packs', 'sandbox', 'core', 'protocol'];

/** What each part may import beside itself. Any other folder of `src` is a feature, and gets `base`. */
const mayImport = {
  cli: ['service', 'feature', ...base],
  service: ['feature', ...base],
  share: ['tools', ...base],
  hermes: ['tools', ...base],
  examples: base,
  sandbox: ['core', 'protocol'],
  core: ['protocol'],
  extension: ['web', 'protocol'],
  web: ['protocol'],
  protocol: [],
};
const notFeatures = ['cli', 'service', 'web', 'extension', 'examples', ...base];

function partOf(path) {
  const [top, folder] = path.split('/');
  return top === 'src' ? folder : top;
}

function isAllowed(file, target) {
  if (target === 'package.json' || partOf(file) === partOf(target)) return true;
  const allowed = mayImport[partOf(file)] ?? base;
  const isFeature = target.startsWith('src/') && !notFeatures.includes(partOf(target));
  return allowed.includes(partOf(target)) || (isFeature && allowed.includes('feature'));
}

function wrongImports(file, source) {
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const specifiers = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => source.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
  return specifiers
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(file), specifier))
    .filter((target) => !isAllowed(file, target))
    .map((target) => `${file} imports ${target}`);
}

test('imports point one way', () => {
  const files = ['src', 'packs', 'examples']
    .flatMap((top) => readdirSync(`${root}/${top}`, { recursive: true }).map((file) => `${top}/${file}`))
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file));
  expect(files).toContain('src/programs/cli/main.ts');
  expect(files.flatMap((file) => wrongImports(file, readFileSync(`${root}/${file}`, 'utf8')))).toEqual([]);
});

test.each([
  ['src/protocol/a.ts', "import { a } from '../core/a.ts'"],
  ['src/core/a.ts', "import type { A } from '../share/a.ts'"],
  ['src/tools/deep/a.ts', "export { a } from '../../share/a.ts'"],
  ['src/share/a.ts', "export * from '../reach/a.ts'"],
  ['src/brand-new/a.ts', "await import('../service/a.ts')"],
  ['src/service/a.ts', "import '../cli/a.ts'"],
  ['src/cli/a.ts', "import '../web/ui/a.ts'"],
  ['src/cli/a.ts', "import '../../test/support/a.ts'"],
  ['src/web/guest/a.tsx', "import '../../core/a.ts'"],
  ['packs/text/a.ts', "import '../../src/tools/a.ts'"],
])('%s may not %s', (file, source) => {
  expect(wrongImports(file, source)).toHaveLength(1);
});
