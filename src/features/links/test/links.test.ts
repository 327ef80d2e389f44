import { expect, test } from 'vitest';
import { guestOf, startService } from '../../../../test/support/service.ts';
import { codeOf, connectTally, filesHolding } from '../../../../test/support/tally.ts';

const DAY = 86_400_000;
const service = await startService();
const tally = await connectTally(service);

const linkOf = (id) => service.owner('GET', `/links/${id}`);

test('a read-only tool is shared at once, for 20 runs and 7 days', async () => {
  const { json } = await service.cli('share', 'tally/echo', '--local');
  expect(Object.keys(json)).toEqual(['id', 'url']);
  const link = await linkOf(json.id);
  expect([link.runsLimit, link.expiresAt - link.createdAt]).toEqual([20, 7 * DAY]);
  expect((await service.cli('links')).json).toContainEqual(
    expect.objectContaining({ ...json, status: 'active', runsUsed: 0, runsLimit: 20 }),
  );
});

test('an unannotated tool needs a confirmation each time, and a destructive one is refused', async () => {
  const share = (...words) => service.cli('share', '--local', ...words);
  expect(await share('tally/note', '--yes')).toMatchObject({ code: 0 });
  expect(await share('tally/note')).toMatchObject({ code: 1, json: { error: { code: 'confirmation_required' } } });
  expect(await codeOf(service.share('tally/note', { confirm: 'another fingerprint' }))).toBe('confirmation_required');
  expect(await share('tally/wipe', '--yes')).toMatchObject({ code: 1, json: { error: { code: 'not_shareable' } } });
  expect((await service.cli('tools')).json).toContainEqual(
    expect.objectContaining({ id: 'tally/wipe', risk: 'destructive', shareable: false, reason: expect.any(String) }),
  );
});

test('a fixed value reaches the tool, and neither it nor the server is shown to or taken from a guest', async () => {
  const flags = ['--local', '--title', 'Shout', '--fix', '/count=48151', '--label', '/text=Your words'];
  const guest = guestOf((await service.cli('share', 'tally/echo', ...flags)).json.url);
  const shown = JSON.stringify([await guest.api('GET', '/link'), await guest.api('GET', '/openapi.json')]);
  expect(shown).toContain('Your words');
  expect(shown).not.toMatch(/48151|tally/);
  expect(await codeOf(guest.start({ text: 'fixed', count: 1 }))).toBe('invalid_input');
  await guest.run({ text: 'fixed' });
  expect(tally.calls('fixed')).toEqual([{ text: 'fixed', count: 48151 }]);
});

test.each([
  [['--runs', '1000001'], /runsLimit/],
  [['--runs', '2,5'], /whole number/],
  [['--expires', '7'], /unit/],
  [['--fix', '/text=Oslo'], /not JSON/],
  [['--fix', 'text="Oslo"'], /starts with a slash/],
  [['--fix', '/nothing=1'], /nothing/],
])('sharing with %j names the cause', async (flags, cause) => {
  const { code, stderr } = await service.cli('share', 'tally/echo', '--local', ...flags);
  expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
});

test('a link can be paused, topped up, extended, renamed and given a new token', async () => {
  const link = await service.share('tally/echo', { localOnly: true, runsLimit: 1 });
  const guest = guestOf(link.url);
  await service.cli('pause', link.id);
  expect(await codeOf(guest.start({ text: 'a' }))).toBe('paused');
  await service.cli('resume', link.id);
  const run = await guest.run({ text: 'a' });
  expect((await linkOf(link.id)).status).toBe('exhausted');
  expect(await guest.api('GET', `/runs/${run.id}`)).toEqual(run);

  await service.cli('edit', link.id, '--add-runs', '2', '--extend', '1d', '--title', 'Renamed');
  expect(await guest.api('GET', '/link')).toMatchObject({
    title: 'Renamed',
    runsLeft: 2,
    expiresAt: new Date(link.expiresAt + DAY).toISOString(),
  });
  const { json } = await service.cli('rotate', link.id);
  await expect(guest.api('GET', '/link')).rejects.toMatchObject({ status: 404 });
  expect((await guestOf(json.url).run({ text: 'b' })).state).toBe('succeeded');
  const hours = await service.owner('GET', `/links/${link.id}/usage`);
  expect(hours.reduce((sum, { succeeded }) => sum + succeeded, 0)).toBe(2);
});

test('an input is never stored, and closing leaves no byte of a result', async () => {
  const link = await service.share('tally/echo', { localOnly: true });
  const guest = guestOf(link.url);
  const run = await guest.run({ text: 'closing words' });
  expect(filesHolding(service.dataDir, 'closing words')).toEqual([]);
  expect(filesHolding(service.dataDir, guest.token)).toEqual([]);
  expect(filesHolding(service.dataDir, 'CLOSING WORDS')).not.toEqual([]);

  await service.cli('close', link.id);
  expect(filesHolding(service.dataDir, 'CLOSING WORDS')).toEqual([]);
  await expect(guest.api('GET', `/runs/${run.id}`)).rejects.toMatchObject({ code: 'closed', status: 410 });
  expect(await codeOf(service.owner('POST', `/links/${link.id}/resume`))).toBe('closed');
});

test('expiry purges results too, and extending brings the link back', async () => {
  const link = await service.share('tally/echo', { localOnly: true, lifeSeconds: 1 });
  const guest = guestOf(link.url);
  await expect.poll(() => codeOf(guest.api('GET', '/link'))).toBe('expired');
  let run = {};
  // However slow the machine, one of these seconds holds a whole run.
  await expect
    .poll(async () => {
      if ((await linkOf(link.id)).status === 'expired')
        await service.owner('PATCH', `/links/${link.id}`, { addSeconds: 2 });
      run = await guest.run({ text: 'expiring words' });
      return run.state;
    })
    .toBe('succeeded');
  await expect.poll(() => filesHolding(service.dataDir, 'EXPIRING WORDS')).toEqual([]);
  await service.cli('edit', link.id, '--extend', '1h');
  expect(await guest.api('GET', `/runs/${run.id}`)).toMatchObject({ error: { code: 'result_removed' } });
});

test('named links each have their own allowance and off switch, and guests see no name', async () => {
  const { json } = await service.cli(
    'share',
    'tally/echo',
    '--local',
    '--runs',
    '1',
    '--for',
    'Sales',
    '--for',
    'Support',
  );
  expect(json.map(({ holder }) => holder)).toEqual(['Sales', 'Support']);
  const [sales, support] = json.map(({ url }) => guestOf(url));
  await sales.run({ text: 'a' });
  expect(await codeOf(sales.start({ text: 'b' }))).toBe('exhausted');
  await service.cli('close', json[0].id);
  expect(JSON.stringify(await support.api('GET', '/link'))).not.toContain('Support');
  expect((await support.run({ text: 'c' })).state).toBe('succeeded');
});
