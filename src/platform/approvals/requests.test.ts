import { afterEach, expect, test, vi } from 'vitest';
import { atFileEnd, tempFolder } from '../../../test/support/service.ts';
import { limits } from '../contract/limits.ts';
import { openCore } from '../core.ts';
import { approvalsIn } from './requests.ts';

const core = openCore(tempFolder(), []);
atFileEnd(core.close);
afterEach(() => vi.useRealTimers());
const desk = approvalsIn(core).of({ name: 'water', title: ({ plant }) => `Water the ${plant}` });
const asker = { id: 'a', name: 'gardener' };
const requestFor = (plant) => ({ asker, action: { plant } });
const codeOfCall = (request) =>
  desk.require(request, { milliseconds: 0 }).then(
    () => 'allowed',
    ({ code }) => code,
  );
const approve = async (request) => {
  const { id, digest } = await desk.ask(request);
  return core.inbox.approve(id, { digest });
};
const passSeconds = (seconds) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });

test('silence is unanswered, and a late yes serves exactly one later call of the same asker and action', async () => {
  const request = requestFor('fern');
  expect(await codeOfCall(request)).toBe('unanswered');
  await approve(request);
  expect(await codeOfCall(requestFor('palm'))).toBe('unanswered');
  expect(await codeOfCall({ ...request, asker: { id: 'b', name: 'gardener' } })).toBe('unanswered');
  const codes = await Promise.all([codeOfCall(request), codeOfCall(request), codeOfCall(request)]);
  expect(codes.filter((code) => code === 'allowed')).toHaveLength(1);
  expect(await codeOfCall(request)).toBe('unanswered');
});

test('a request expires in an hour, as unanswered', async () => {
  const { id, digest } = await desk.ask(requestFor('ivy'));
  passSeconds(3600);
  await expect(core.inbox.approve(id, { digest })).rejects.toMatchObject({ code: 'expired' });
  await core.inbox.sweep(() => false);
  expect(core.inbox.settled(100)).toContainEqual(expect.objectContaining({ id, state: 'unanswered' }));
});

test('an approval cannot be used after its time, or once it is taken back', async () => {
  await core.inbox.deny((await approve(requestFor('moss'))).id);
  expect(await codeOfCall(requestFor('moss'))).toBe('denied');
  const { id } = await approve(requestFor('rose'));
  passSeconds(limits.approvedSeconds);
  expect(await core.inbox.spend(id)).toBe(false);
});

test('a late no answers the next call of that asker, which files nothing', async () => {
  const request = requestFor('cactus');
  await core.inbox.deny((await desk.ask(request)).id);
  expect(await codeOfCall({ ...request, asker: { id: 'b', name: 'other' } })).toBe('unanswered');
  expect([await codeOfCall(request), desk.latest(request).state]).toEqual(['denied', 'denied']);
  expect(await codeOfCall(request)).toBe('unanswered');
});

test('a call is told that its earlier request or approval ran out', async () => {
  const request = requestFor('lily');
  await desk.ask(request);
  passSeconds(3600);
  await expect(desk.require(request, { milliseconds: 0 })).rejects.toThrow('earlier request expired');
  await approve(request);
  vi.setSystemTime(Date.now() + limits.approvedSeconds * 1000);
  await expect(desk.require(request, { milliseconds: 0 })).rejects.toThrow('not used in time');
});

test('an approval whose use throws has failed, and cannot be approved again', async () => {
  const request = requestFor('basil');
  const { id, digest } = await approve(request);
  await expect(desk.use(request, { milliseconds: 0 }, () => Promise.reject(new Error('No water.')))).rejects.toThrow(
    'No water.',
  );
  expect(core.inbox.get(id)).toMatchObject({ state: 'failed', failure: 'No water.' });
  await expect(core.inbox.approve(id, { digest })).rejects.toThrow('No water.');
});

test('slow work is not shown as done while it runs, or after the service stopped in it', async () => {
  const slow = approvalsIn(core).of({ name: 'grow', title: () => 'Grow', carryOut: () => new Promise(() => {}) });
  const { id, digest } = await slow.ask(requestFor('oak'));
  const approving = core.inbox.approve(id, { digest });
  expect(core.inbox.get(id).state).toBe('running');
  await core.inbox.failInterrupted();
  expect(await approving).toMatchObject({ state: 'failed', failure: expect.stringContaining('stopped') });
});
