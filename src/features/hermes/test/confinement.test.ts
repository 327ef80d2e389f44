import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createHermes } from '../../../../test/support/hermes.ts';
import { hermesBin, isLaterHermes } from '../../../../test/support/hermes-version.ts';
import { httpServer } from '../../../../test/support/http-servers.ts';
import { mockServer, returnedBy } from '../../../../test/support/mock-server.ts';
import { familyOf } from '../../../../test/support/processes.ts';
import { guestOf, realServer, startService, tempFolder } from '../../../../test/support/service.ts';
import { addWeather, launchOf } from './weather.ts';

const [userHome, projects] = [tempFolder(), tempFolder()];
const home = join(projects, 'profile');
const service = await startService({ env: { HOME: userHome } });
const [shop, wide, managed] = [mockServer(['peek', 'launch']), mockServer(['peek']), mockServer()];
const nearby = await httpServer('legacy');
const memoryFile = join(tempFolder(), 'memory.jsonl');
const keys = { SHOP_TOKEN: 'in-the-config', SHOP_KEY: 'in-the-dotenv', SHOP: 'k7Qx92mZp4Lw81' };
const mcp_servers = {
  shop: {
    ...launchOf(shop.command),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Hermes fills these in.
    env: { SHOP_TOKEN: keys.SHOP_TOKEN, SHOP_KEY: '${SHOP_KEY}', SHOP: '${SHOP}', REGION: '${REGION}' },
  },
  wide: launchOf([...wide.command, projects]),
  managed: { ...launchOf(['node', ...managed.command.slice(1)]), env: { PATH: tempFolder() } },
  memory: { ...launchOf(realServer('memory')), env: { MEMORY_FILE_PATH: memoryFile } },
  demo: launchOf(realServer('everything')),
  nearby: { url: nearby.url },
};
const hermes = await createHermes({ service, home, config: { mcp_servers }, env: { HOME: userHome } });
const [diary, dotenv] = [join(userHome, 'diary.txt'), join(home, '.env')];
writeFileSync(diary, 'dear diary');
writeFileSync(dotenv, `SHOP_KEY=${keys.SHOP_KEY}\nSHOP=${keys.SHOP}\nREGION=north\nOTHER_KEY=not-for-the-shop\n`);
const nodeFolder = join(home, isLaterHermes ? 'tools/node/bin' : 'node/bin');
mkdirSync(nodeFolder, { recursive: true });
for (const name of ['node', 'npm']) symlinkSync(process.execPath, join(nodeFolder, name));
if (isLaterHermes)
  execFileSync(join(hermesBin, 'python'), [join(import.meta.dirname, 'record_node.py')], { env: hermes.env });
const weather = addWeather(home);

function grant(mcp_allowlist = Object.keys(mcp_servers)) {
  const sharelet = { mcp_allowlist, native_tool_allowlist: [weather] };
  hermes.configure({ plugins: { enabled: ['weather', 'sharelet'], entries: { sharelet } } });
}
grant();
const session = await hermes.open();
await session.call('sharelet_status');

const listed = (id) =>
  expect
    .poll(async () => (await service.owner('GET', '/tools')).find((tool) => tool.id === id))
    .toMatchObject({ shareable: true });
async function guestFor(id, ...open) {
  await listed(id);
  const inputs = Object.fromEntries(open.map((pointer) => [pointer, { access: { kind: 'open' } }]));
  const guest = guestOf((await service.share(id, { localOnly: true, ratePerMinute: 0, inputs })).localUrl);
  await expect.poll(() => guest.api('GET', '/link')).toMatchObject({ status: 'active', toolAvailable: true });
  return guest;
}
async function peekerAt(server) {
  const guest = await guestFor(`hermes:${server}/peek`, '/message');
  return async (message) => returnedBy(await guest.run({ message }));
}
const serverNamed = async (name) => (await service.cli('servers')).json.find((server) => server.name === name);
const shopsUnder = (pid) => familyOf(pid).filter(({ command }) => command.includes(shop.command.at(-1)));

describe('a stdio server that is granted in Hermes', () => {
  test('is listed, and has no copy until a link uses it', async () => {
    await listed('hermes:shop/peek');
    expect(await serverNamed('hermes:shop')).toMatchObject({ source: 'hermes', confinement: 'confined', tools: 2 });
    expect(shopsUnder(service.pid)).toEqual([]);
  });

  test("shows a guest neither the home nor Hermes's folder, which the agent still sees", async () => {
    const peek = await peekerAt('shop');
    const [spec, config] = [join(shop.command[2], 'spec.json'), join(home, 'config.yaml')];
    expect(await peek(spec)).toBe(readFileSync(spec, 'utf8'));
    expect(await Promise.all([diary, dotenv, config].map(peek))).toEqual([null, null, null]);
    expect(await session.call('mcp__shop__peek', { message: diary })).toContain('dear diary');
  });

  test("keeps Hermes's keys hidden inside a folder that its launch names", async () => {
    writeFileSync(join(projects, 'notes.txt'), 'lent');
    const peek = await peekerAt('wide');
    expect(await peek(join(projects, 'notes.txt'))).toBe('lent');
    expect(await Promise.all([dotenv, join(home, 'config.yaml')].map(peek))).toEqual([null, null]);
  });

  test('has the variables of its entry, and a guest sees none of the keys', async () => {
    const { env } = returnedBy(await (await guestFor('hermes:shop/launch')).run({}));
    expect(shop.pids().at(-1)).toBe(shopsUnder(service.pid).at(-1).pid);
    expect(shop.environment()).toMatchObject({ ...keys, REGION: 'north' });
    expect(shop.environment().OTHER_KEY).toBeUndefined();
    expect(env).toMatchObject({ SHOP_TOKEN: '•••', SHOP_KEY: '•••', SHOP: '•••', REGION: 'north' });
  });

  test("finds the Node.js that Hermes's installer left", async () => {
    expect(returnedBy(await (await guestFor('hermes:managed/echo')).run({ line: 'hi' }))).toEqual({ line: 'hi' });
  });

  test('reads what the owner allows, and no more', async () => {
    const peek = await peekerAt('shop');
    const { json } = await service.cli('servers', 'allow', 'hermes:shop', '--read', diary);
    expect(json).toMatchObject({ state: 'ready', confinement: 'confined', allowances: { read: [diary] } });
    expect([await peek(diary), await peek(dotenv)]).toEqual(['dear diary', null]);
  });

  test('runs in Hermes once it is marked unconfined', async () => {
    const peek = await peekerAt('shop');
    expect((await service.cli('servers', 'allow', 'hermes:shop', '--unconfined')).code).toBe(0);
    expect(await serverNamed('hermes:shop')).toMatchObject({ confinement: 'unconfined' });
    const status = await peek('/proc/self/status');
    expect(shopsUnder(session.pid).map(({ pid }) => pid)).toContain(Number(/^Pid:\s*(\d+)/m.exec(status)[1]));
    expect(shopsUnder(service.pid)).toEqual([]);

    await service.cli('servers', 'restrict', 'hermes:shop', '--confined');
    expect(await peek(dotenv)).toBeNull();
  });

  test('loses its copy with its grant', async () => {
    const guest = await guestFor('hermes:shop/launch');
    expect((await guest.run({})).state).toBe('succeeded');
    expect(shopsUnder(service.pid)).not.toEqual([]);
    grant(Object.keys(mcp_servers).filter((name) => name !== 'shop'));
    await expect.poll(() => shopsUnder(service.pid)).toEqual([]);
    expect(await serverNamed('hermes:shop')).toBeUndefined();
    await expect(guest.run({})).rejects.toMatchObject({ code: 'tool_unavailable' });
    expect(await session.call('mcp__shop__peek', { message: diary })).toContain('dear diary');

    grant();
    await expect.poll(() => guest.run({}).catch(String)).toMatchObject({ state: 'succeeded' });
  });
});

test('server-memory has one state for Hermes and the guest', async () => {
  const entity = (name) => ({ entities: [{ name, entityType: 'person', observations: [] }] });
  const namesIn = (said) => ['Ada', 'Ben', 'Cy', 'Di'].filter((name) => JSON.stringify(said).includes(name));
  await session.call('mcp__memory__create_entities', entity('Ada'));
  const [writer, reader] = [
    await guestFor('hermes:memory/create_entities'),
    await guestFor('hermes:memory/read_graph'),
  ];
  expect((await writer.run(entity('Ben'))).state).toBe('succeeded');
  await session.call('mcp__memory__create_entities', entity('Cy'));
  expect(namesIn((await reader.run({})).result)).toEqual(['Ada', 'Ben', 'Cy']);
  await writer.run(entity('Di'));
  expect(namesIn(await session.call('mcp__memory__read_graph'))).toEqual(['Ada', 'Ben', 'Cy', 'Di']);
  expect(await serverNamed('hermes:memory')).toMatchObject({ state: 'ready', confinement: 'confined' });
});

test.each([
  ['in the copy', false],
  ['in Hermes', true],
])("Hermes's own tools for resources and prompts work %s", async (_where, unconfined) => {
  await listed('hermes:demo/list_resources');
  await service.owner('POST', '/servers/hermes:demo/allowances', { unconfined });
  async function resultOf(tool, input, ...open) {
    const run = await (await guestFor(`hermes:demo/${tool}`, ...open)).run(input);
    expect(run).toMatchObject({ state: 'succeeded' });
    return run.result;
  }
  const { resources } = (await resultOf('list_resources', {})).structuredContent;
  const { uri } = resources.find(({ name }) => name === 'architecture.md');
  expect((await resultOf('read_resource', { uri }, '/uri')).content).toMatchObject([
    { type: 'text', text: expect.stringMatching(/^# .*Architecture/) },
  ]);
  expect((await resultOf('list_prompts', {})).structuredContent.prompts).toContainEqual(
    expect.objectContaining({ name: 'args-prompt' }),
  );
  const prompt = await resultOf('get_prompt', { name: 'args-prompt', arguments: { city: 'Oslo' } }, '/arguments');
  expect(prompt.content[0].text).toContain('weather in Oslo');
});

test('a server that is granted by a loopback URL is refused, with a remedy that works', async () => {
  await listed('hermes:nearby/echo');
  const { code, json } = await service.cli('share', 'hermes:nearby/echo', '--local', '--yes');
  expect([code, json.error.code]).toEqual([1, 'not_shareable']);
  expect(json.error.message).toMatch(/cannot be confined.*servers allow hermes:nearby --unconfined/);
  await service.cli('servers', 'allow', 'hermes:nearby', '--unconfined');
  const guest = await guestFor('hermes:nearby/echo');
  expect((await guest.run({})).state).toBe('succeeded');

  await service.cli('servers', 'restrict', 'hermes:nearby', '--confined');
  await expect(guest.run({})).rejects.toThrow('waits for a decision');
  expect((await service.cli('links')).json[0]).toMatchObject({
    status: 'held',
    confinementHold: { message: json.error.message },
  });
  expect(nearby.calls).toEqual(['echo']);
});

test("the confirmation of a plugin's tool leads with where it runs", async () => {
  await listed('hermes-plugin:weather/wx_global');
  const { json } = await service.cli('share', 'hermes-plugin:weather/wx_global', '--local');
  expect(json.error).toMatchObject({
    code: 'confirmation_required',
    message: expect.stringMatching(/^This tool runs inside Hermes and is not confined/),
  });
});
