import { describe, expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf, connectTally, filesHolding } from '../../../../test/support/tally.ts';
import { sharing } from './sharing.ts';

const service = sharing(await startInProcess());
const tally = await connectTally(service);
const { guestOf } = service;

describe('a link that asks before each run', () => {
  const asking = async () => guestOf((await service.share('tally/echo', { askEachRun: true, parallel: 1 })).localUrl);

  test('shows the owner the input, keeps it off the disk, and runs once approved', async () => {
    const guest = await asking();
    expect((await guest.api('GET', '/link')).askEachRun).toBe(true);
    const [first, second] = [await guest.start({ text: 'asked first' }), await guest.start({ text: 'asked second' })];
    expect(first).toMatchObject({ state: 'queued', awaitsApproval: true });
    const [newer, older] = await service.owner('GET', '/approvals');
    expect(older.action.input).toEqual({ text: 'asked first' });
    expect(tally.calls('asked')).toEqual([]);

    await approve(service, newer);
    expect((await guest.finish(second)).state).toBe('succeeded');
    await service.owner('POST', `/approvals/${older.id}/deny`);
    expect(await guest.finish(first)).toMatchObject({ error: { code: 'denied' }, refunded: true });
    expect(tally.calls('asked')).toEqual([{ text: 'asked second' }]);
    expect(filesHolding(service.dataDir, 'asked first')).toEqual([]);
    expect((await service.owner('GET', `/approvals/${older.id}`)).action.input).toBeUndefined();
  });

  test('shows an approval as failed if its run is never sent', async () => {
    const guest = await asking();
    await guest.start({ text: 'holds the turn', waitFor: 'turn' });
    await approve(service, await nextRequest(service));
    const queued = await guest.start({ text: 'never sent' });
    const { id } = await approve(service, await nextRequest(service));
    await guest.finish(await guest.api('POST', `/runs/${queued.id}/cancel`));
    tally.release('turn');
    expect(await service.owner('GET', `/approvals/${id}`)).toMatchObject({
      state: 'failed',
      failure: expect.stringContaining('not sent'),
    });
  });

  test('withdraws the request when the guest cancels', async () => {
    const guest = await asking();
    const run = await guest.start({ text: 'never mind' });
    const request = await nextRequest(service);
    expect(await guest.finish(await guest.api('POST', `/runs/${run.id}/cancel`))).toMatchObject({ refunded: true });
    expect(await codeOf(approve(service, request))).toBe('conflict');
  });

  test('refuses an input whose guest was told that the owner would not see it', async () => {
    const guest = await asking();
    const request = { input: { text: 'private' }, requestId: 'a-request-id-of-some-length', unseenByOwner: true };
    expect(await codeOf(guest.api('POST', '/runs', request))).toBe('tool_changed');
  });
});
