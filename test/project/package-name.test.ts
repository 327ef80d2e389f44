import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/service.ts';

/** Whoever takes the name in a registry would get to run their code on our users' computers. */
const fromRegistry = [
  /\b(npm|pnpm|yarn|bun|pipx?|uv) +(\w+ +)?(i|install|add|update|exec|dlx|x)( +-[\w=-]+)* +sharelet(?![\w/.-]*[\w/])/,
  /\b(npx|bunx|pnpx|uvx)["',\s]+(args["':\s[]+)?(-[\w=-]+["',\s]+)*sharelet(?![\w/-])/,
  /\bsharelet@(latest|next|[\d^~])|npmjs\.(com|org)\/(package\/)?sharelet/,
];
/** There npx runs the checkout's own program. */
const inClone = /\b(clone|checkout)\b.*`npx sharelet\b|`npx sharelet\b.*\b(clone|checkout)\b/;
const namesRegistry = (line) => fromRegistry.some((pattern) => pattern.test(line)) && !inClone.test(line);

test.each([
  ['npm install --global sharelet', true],
  ['Run npm i -g sharelet.', true],
  ['yarn global add sharelet', true],
  ['npx -y sharelet mcp', true],
  ['{ "command": "npx", "args": ["-y", "sharelet", "mcp"] }', true],
  ['npm install --global ./sharelet-1.0.0.tgz', false],
  ['npm install --global sharelet-1.0.0.tgz', false],
])('%s names the registry: %s', (line, expected) => {
  expect(namesRegistry(line)).toBe(expected);
});

test('nothing tells a user to fetch Sharelet from a registry, where the name is not ours', () => {
  const files = ['deploy', 'docs', 'examples', 'hermes', 'packs', 'scripts', 'src']
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !/\.(png|pyc|test\.ts)$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  const found = [join(root, 'README.md'), join(root, 'CHANGELOG.md'), ...files].flatMap((file) =>
    readFileSync(file, 'utf8')
      .split('\n')
      .filter(namesRegistry)
      .map((line) => `${file}: ${line}`),
  );
  expect(found).toEqual([]);
});
