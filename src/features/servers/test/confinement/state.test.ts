import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { obedientSource, openHome, reading, writing } from './stage.ts';

const stage = await openHome();
const { home, work, connect, write } = stage;

/** A server whose code begins with these lines. */
async function serverWith(name, lines, ...args) {
  const script = join(home, name, 'server.mjs');
  await write(
    script,
    `import { homedir } from 'node:os';\nimport { join } from 'node:path';\n${lines}\n${obedientSource}`,
  );
  return connect('--', 'node', script, ...args);
}

test.each([
  ['a hidden folder', "join(homedir(), '.diary', 'days.json')", '.diary', '.diary/days.json'],
  ['a file', "join(homedir(), 'tally.json')", 'tally.json', 'tally.json'],
  [
    'a folder of settings',
    "join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'todo')",
    '.config/todo',
    '.config/todo/a',
  ],
  ['a path that is written out', `'${home}/written/out.json'`, 'written', 'written/out.json'],
  ['a document in the working folder', "'TODO.md'", 'work/TODO.md', 'work/TODO.md'],
  ['a folder in the working folder', "join(process.cwd(), 'cards')", 'work/cards', 'work/cards/a'],
  ['a file in the working folder', "'./ledger.json'", 'work/ledger.json', 'work/ledger.json'],
])('state in %s holds the link until it is carried over', async (name, expression, place, file) => {
  await write(join(home, file), 'old state');
  const server = await serverWith(name.replaceAll(' ', '-'), `globalThis.place = ${expression};`);
  const link = await server.share('act');
  expect(await link.view()).toMatchObject({
    status: 'held',
    confinementHold: { reason: 'state', paths: [join(home, place)] },
  });
  expect(link.made.stderr).toContain(`sharelet servers allow ${server.name} --write ${join(home, place)}`);
  await server.allow('--write', join(home, place));
  expect(await link.evaluate(reading(join(home, file)))).toBe('old state');
  await link.evaluate(writing(join(home, file), 'new state'));
  expect(readFileSync(join(home, file), 'utf8')).toBe('new state');
});

test('state can be left out instead', async () => {
  await write(join(home, '.journal/a'), 'not for guests');
  const server = await serverWith('journal', "globalThis.place = join(homedir(), '.journal');");
  const link = await server.share('look');
  await server.restrict('--hide', join(home, '.journal'));
  expect([(await link.view()).status, await link.evaluate(reading(join(home, '.journal/a')))]).toEqual([
    'active',
    'refused',
  ]);
});

test('state that a server begins while confined moves to its real place, but code does not', async () => {
  const server = await serverWith(
    'fresh',
    "globalThis.places = ['.fresh', '.hooks'].map((name) => join(homedir(), name));",
  );
  const link = await server.share('act');
  await link.evaluate(
    `(places.forEach((place) => fs.mkdirSync(place)), fs.writeFileSync(places[1] + '/a.sh', 'x'), fs.writeFileSync(places[0] + '/a', 'begun'))`,
  );
  await expect.poll(() => existsSync(join(home, '.fresh/a'))).toBe(true);
  expect(await link.evaluate(reading(join(home, '.fresh/a')))).toBe('begun');
  await link.evaluate(writing(join(home, '.fresh/a'), 'went on'));
  expect([readFileSync(join(home, '.fresh/a'), 'utf8'), existsSync(join(home, '.hooks'))]).toEqual(['went on', false]);
});

test('a script in the working folder finds its modules and data, and nothing else there', async () => {
  await write(join(work, 'helper.mjs'), "import './parts/deep.mjs';");
  await write(join(work, 'parts/deep.mjs'), 'globalThis.deep = true;');
  await write(join(work, 'prices.csv'), 'tea,2');
  await write(join(work, 'other.mjs'), 'const password = 1;');
  await write(
    join(work, 'shop.mjs'),
    `import './helper.mjs';\nglobalThis.prices = new URL('prices.csv', import.meta.url);\n${obedientSource}`,
  );
  const link = await (await connect('--', 'node', 'shop.mjs')).share('act');
  expect(await link.evaluate("[deep, fs.readFileSync(prices), fs.readdirSync('.')].join(' ')")).toBe(
    'true tea,2 helper.mjs,parts,prices.csv,shop.mjs',
  );
});

test('a file that is changed on both sides at once loses neither version', async () => {
  const file = join(home, 'both/list.txt');
  await write(file, 'first');
  const link = await (await connect('--', ...stage.obedient, file)).share('act');
  const running = link.evaluate(
    `(async () => { const old = fs.openSync('${file}'); fs.appendFileSync('${file}', ' begun'); while (fs.fstatSync(old).nlink > 1) await new Promise((go) => setTimeout(go, 10)); fs.writeFileSync('${file}', 'server') })()`,
  );
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('first begun');
  await stage.shell('printf owner >both/draft; mv both/draft both/list.txt');
  await running;
  expect(await stage.shell('cat both/list.txt; echo; cat both/list.txt.conflict-*')).toBe('owner\nserver');
});

test("a data file that the server's .env names is lent, but not one that the same file names for another program", async () => {
  await write(join(home, 'stock/items.json'), 'in stock');
  await write(join(work, '.env'), `STOCK_FILE=${home}/stock/items.json\nOTHER_FILE=${home}/private.txt\n`);
  const link = await (
    await serverWith('stock-server', 'process.loadEnvFile(); globalThis.file = process.env.STOCK_FILE;')
  ).share('act');
  expect([
    await link.evaluate('fs.readFileSync(file)'),
    await link.evaluate(reading(join(home, 'private.txt'))),
  ]).toEqual(['in stock', 'refused']);
});

test('state that was not foreseen holds the link as soon as the server begins a second one', async () => {
  await write(join(work, 'tickets/1'), 'first');
  const link = await (await serverWith('helpdesk', "globalThis.place = 'tickets';")).share('act');
  await link.evaluate("(fs.mkdirSync(place), fs.writeFileSync(place + '/2', 'second'))");
  await expect.poll(async () => (await link.view()).confinementHold?.paths).toEqual([join(work, 'tickets')]);
});

test("state at the top of the repository is found from a subfolder, and so is that top, without git's files", async () => {
  const project = await stage.folder('git init -q .; mkdir sub .cards; printf old >.cards/a');
  const script = join(home, 'rooted/server.mjs');
  await write(script, `globalThis.marks = ['.git', '.cards'];\n${obedientSource}`);
  const server = await connect('--cwd', join(project, 'sub'), '--', 'node', script);
  const link = await server.share('act');
  expect((await link.view()).confinementHold.paths).toEqual([join(project, '.cards')]);
  await server.allow('--write', join(project, '.cards'));
  expect(
    await link.evaluate("JSON.stringify([fs.readdirSync('../.git'), fs.readFileSync('../.cards/a', 'utf8')])"),
  ).toBe('[[],"old"]');
});

test("state that a server's companion package names is found, but not what any other dependency names", async () => {
  const modules = join(home, 'installed/node_modules');
  const project = await stage.folder('mkdir .plans .other');
  const dependencies = { 'plans-core': '1', other: '1' };
  await write(join(modules, 'plans-mcp/package.json'), JSON.stringify({ name: 'plans-mcp', dependencies }));
  await write(join(modules, 'plans-mcp/index.mjs'), obedientSource);
  await write(join(modules, 'plans-core/index.js'), "exports.place = '.plans';");
  await write(join(modules, 'other/index.js'), "exports.place = '.other';");
  const link = await (await connect('--cwd', project, '--', 'node', join(modules, 'plans-mcp/index.mjs'))).share('act');
  expect((await link.view()).confinementHold.paths).toEqual([join(project, '.plans')]);
});
