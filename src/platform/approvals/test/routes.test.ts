import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf } from '../../../../test/support/tally.ts';

const service = await startInProcess();
const { owner } = service;
const agent = await service.agent('Ada');

test('a request is approved only by its digest, can be taken back unused, and is then paged with the settled', async () => {
  for (const action of ['Water the fern', 'Feed the cat']) await agent.call('gate_challenge', { action });
  const [newer, older] = await owner('GET', '/approvals');
  expect(await codeOf(owner('POST', `/approvals/${older.id}/approve`, { digest: newer.digest }))).toBe('conflict');
  expect((await owner('POST', `/approvals/${older.id}/approve`, { digest: older.digest })).state).toBe('approved');
  for (const { id } of [older, newer]) expect((await owner('POST', `/approvals/${id}/deny`)).state).toBe('denied');

  expect(await owner('GET', '/approvals')).toEqual([]);
  expect(await owner('GET', '/approvals?show=settled&limit=1')).toMatchObject([{ id: newer.id }]);
  expect(await owner('GET', `/approvals?show=settled&before=${newer.id}`)).toMatchObject([{ id: older.id }]);
  expect(await codeOf(owner('GET', '/approvals/unknown?wait=1'))).toBe('not_found');
});
