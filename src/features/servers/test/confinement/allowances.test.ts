import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { obedientSource, openHome, reading, writing } from './stage.ts';

const stage = await openHome({
  before: 'mkdir -p .aws reports; echo key >.aws/credentials; echo figures >reports/may.txt',
});
const { home, connect, obedient, write, cli } = stage;
const report = join(home, 'reports/may.txt');

test('a server that fails at its confined start names what was blocked, and works once that is allowed', async () => {
  const script = join(home, 'needy/server.mjs');
  await write(script, `(await import('node:fs')).readFileSync(atob('${btoa(report)}'));\n${obedientSource}`);
  const server = await connect('--', 'node', script);
  const link = await server.share('look');
  expect([link.made.code, link.made.stderr]).toEqual([
    1,
    expect.stringContaining(`sharelet servers allow ${server.name} --read ${report}`),
  ]);
  expect((await server.view()).blocked).toEqual([{ kind: 'read', target: report, during: 'start', isOffered: true }]);
  expect((await server.allow('--read', report)).json).toMatchObject({
    state: 'ready',
    blocked: [],
    allowances: { read: [report] },
  });
  expect(await link.evaluate(reading(report))).toBe('figures\n');
});

test("what a guest's run was kept from is named but not offered, and a trial's is offered unless it is a credential", async () => {
  const server = await connect('--', ...obedient);
  const link = await server.share('act');
  const blocked = async () =>
    (await server.view()).blocked.map(({ kind, target, isOffered }) => [kind, target, isOffered]);
  await link.evaluate(reading(report));
  await link.evaluate(reading(join(home, 'reports/no-such-file')));
  expect((await blocked())[0]).toEqual(['read', report, false]);
  expect((await cli('runs', link.id)).json.at(-1).errorDetail).toContain('Confinement kept the server from reading');
  const [key, credentials] = [join(stage.service.paths.stateDir, 'signing.key'), join(home, '.aws/credentials')];
  for (const path of [report, key, credentials]) await link.trial(reading(path));
  await link.trial(writing(join(home, 'reports/june.txt')));
  expect(await blocked()).toEqual([
    ['read', report, true],
    ['write', join(home, 'reports'), true],
    ['read', key, false],
    ['read', credentials, false],
  ]);
  const tried = await cli('try', link.id, '--input', JSON.stringify({ wish: reading(report) }));
  expect([tried.code, tried.stderr]).toEqual([1, expect.stringContaining(`--read ${report}`)]);
});

test('a failure that is told as an ordinary result is explained, and offered only if the trial itself named the path', async () => {
  const server = await connect('--', ...obedient);
  const link = await server.share('act');
  const offered = async () => (await server.view()).blocked.map(({ target, isOffered }) => [target, isOffered]);
  const stores = `(globalThis.said = 'Database error: No files found that match "${report}"')`;
  await link.evaluate(stores);
  await link.trial('said');
  expect(await offered()).toEqual([[report, false]]);
  await link.trial(stores);
  expect(await offered()).toEqual([[report, true]]);
});

test('a link that fixes a file of credentials is held', async () => {
  const credentials = join(home, '.aws/credentials');
  const link = await (await connect('--', ...obedient)).share('look', '--fix', `/in_path="${credentials}"`);
  expect((await link.view()).confinementHold).toMatchObject({ reason: 'credentials', paths: [credentials] });
});

test('a relative path in a complaint is found in the working folder', async () => {
  await write(join(stage.work, '.tasks/open.db'), 'x');
  const server = await connect('--', ...obedient);
  await (await server.share('act')).trial(
    "Promise.reject(new Error('Could not find .tasks/open.db. Run init first.'))",
  );
  expect((await server.view()).blocked).toMatchObject([
    { target: join(stage.work, '.tasks/open.db'), isOffered: true },
  ]);
});

test("a trial's token is good on the local listener alone", async () => {
  const { trialUrl } = await stage.service.share('text/reading_time');
  const status = async (origin) =>
    (await fetch(`${origin}/s/api/v1/link`, { headers: { authorization: `Bearer ${trialUrl.split('#')[1]}` } })).status;
  expect([await status(stage.service.origins.local), await status(stage.service.origins.guest)]).toEqual([200, 404]);
});

test('allowances are given with connect, outlast a restart, are recorded, and can be taken back', async () => {
  const server = await connect('--read', '../reports', '--', ...obedient);
  const link = await server.share('act');
  await stage.restart();
  expect([await link.evaluate(reading(report)), await link.evaluate(writing(report))]).toEqual([
    'figures\n',
    'refused',
  ]);
  await server.restrict('--revoke', '../reports');
  expect(await link.evaluate(reading(report))).toBe('refused');
  const stdout = JSON.stringify(await stage.service.owner('GET', '/ledger'));
  expect(stdout).toMatch(/server\.allowed/);
  expect(stdout).toMatch(/server\.restricted/);
  expect((await server.allow('--read', 'missing')).json.error.message).toBe(`There is no ${stage.work}/missing.`);
  expect((await server.allow('--host', 'not a host')).json.error.message).toContain('is not a host');
});

test('a server started through Docker is refused until it is marked, and the mark does not pass to another command', async () => {
  stage.program('docker', `exec node ${obedient[1]}`);
  const server = await connect('--', 'docker', 'run', '-i', 'an-image');
  expect((await server.view()).confinement).toBe('unconfined');
  await expect(server.share('look')).rejects.toThrow(`sharelet servers allow ${server.name} --unconfined`);
  await server.allow('--unconfined');
  const link = await server.share('look');
  expect([await link.evaluate(reading(report)), (await link.view()).reach]).toEqual([
    'figures\n',
    { kind: 'unconfined' },
  ]);
  await server.restrict('--confined');
  expect(await link.view()).toMatchObject({ status: 'held', confinementHold: { reason: 'container' } });
  await server.allow('--unconfined');
  await cli('connect', '--name', server.name, '--', ...obedient);
  expect((await server.view()).confinement).toBe('confined');
});

describe('where no sandbox works', () => {
  test('existing links are held and sharing is refused, with the remedy, but bundled tools are shared', async () => {
    const server = await connect('--', ...obedient);
    const link = await server.share('look');
    stage.program('bwrap', 'echo "bwrap: No permissions to create a new namespace" >&2; exit 1');
    await stage.restart();
    expect((await server.view()).confinement).toBe('unconfined');
    const { status, confinementHold } = await link.view();
    expect([status, confinementHold.message]).toEqual(['held', expect.stringMatching(/user namespaces.*--unconfined/)]);
    await expect(link.run({ wish: reading(report) })).rejects.toThrow('waits for a decision');
    expect((await cli('share', `${server.name}/look`, '--local')).json.error.message).toBe(confinementHold.message);
    expect((await cli('doctor')).stdout).toContain(`The links to ${server.name} are held.`);
    expect((await cli('share', 'text/reading_time', '--local')).code).toBe(0);

    rmSync(join(home, 'bin/bwrap'));
    await cli('servers', 'reconnect', server.name);
    expect([(await link.view()).status, await link.evaluate(reading(report))]).toEqual(['active', 'refused']);
  });
});
