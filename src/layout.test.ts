import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn, root } from '../build/files.ts';
import { circlesIn, faultOf, featureOf, importsOf, isTest } from '../test/project/import-rules.ts';
import { featureNames } from './features/list.ts';
import { features } from './programs/features.ts';

const files = ['src', 'packs', 'examples']
  .flatMap((folder) => filesIn(folder, /\.tsx?$/))
  .map((file) => relative(root, file))
  .filter((file) => !isTest(file));
const graph = new Map(files.map((file) => [file, importsOf(file, readFileSync(join(root, file), 'utf8'))]));
const needsOf = (name) =>
  Object.values(features.find((each) => each.name === name).needs ?? {}).map(({ name }) => name);

test('the list names each folder of a feature, and each feature goes by its folder', () => {
  const folders = readdirSync(join(root, 'src/features'), { withFileTypes: true }).filter((each) => each.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(featureNames.toSorted());
  expect(features.map(({ name }) => name)).toEqual(featureNames);
});

test('imports keep to the layout', () => {
  expect(files).toContain('src/programs/cli/main.ts');
  const faults = [...graph].flatMap(([file, targets]) =>
    targets.flatMap((target) =>
      [faultOf(file, target, needsOf)].filter(Boolean).map((why) => `${file} imports ${target}: ${why}`),
    ),
  );
  expect(faults).toEqual([]);
});

test('no files import each other in a circle, not even for types', () => {
  expect(circlesIn(graph)).toEqual([]);
  expect(circlesIn(new Map(Object.entries({ a: ['b'], b: ['c'], c: ['b'] })))).toEqual([['b', 'c']]);
});

test("a feature's definition brings in none of its code", () => {
  const definitions = files.filter((file) => featureOf(file) && file.endsWith('/feature.ts'));
  const loadedWith = (file) => [...readFileSync(join(root, file), 'utf8').matchAll(/^import (?!type).* from '(.*)'/gm)];
  expect(definitions).toHaveLength(featureNames.length);
  const others = definitions.flatMap(loadedWith).map(([, name]) => name);
  expect(others.filter((name) => !/\/(definition|feature|migrations)\.ts$/.test(name))).toEqual([]);
});

test.each([
  ['src/platform/contract/a.ts', "import { a } from '../store/a.ts'"],
  ['src/platform/a.ts', "import type { A } from '../features/links/contract/a.ts'"],
  ['src/features/servers/deep/a.ts', "export { a } from '../../links/api.ts'"],
  ['src/features/links/a.ts', "export * from '../servers/registry.ts'"],
  ['src/features/links/a.ts', "await import('../../programs/service/a.ts')"],
  ['src/features/links/a.ts', "import '../../platform/approvals/inbox.ts'"],
  ['src/programs/service/a.ts', "import '../../features/links/api.ts'"],
  ['src/programs/cli/a.ts', "import '../../ui/a.ts'"],
  ['src/programs/cli/a.ts', "import '../../../test/support/a.ts'"],
  ['src/features/links/guest-page/a.tsx', "import '../../../platform/store/a.ts'"],
  ['src/features/links/contract/a.ts', "import 'node:fs'"],
  ['src/ui/a.ts', "import '../features/links/contract/a.ts'"],
  ['packs/text/a.ts', "import '../../src/features/servers/a.ts'"],
])('%s may not %s', (file, source) => {
  expect(faultOf(file, importsOf(file, source)[0], needsOf)).toBeTypeOf('string');
});
