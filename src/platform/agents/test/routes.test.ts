import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf } from '../../../../test/support/tally.ts';

const service = await startInProcess();
const { owner } = service;

test('a revoked agent is shut out, and its old key stays void once it is let back in', async () => {
  const agent = await service.agent('Ada');
  const [{ id }] = await owner('GET', '/agents');
  expect(await owner('POST', `/agents/${id}/revoke`)).toMatchObject([{ name: 'Ada', revokedAt: expect.any(Number) }]);
  expect(await codeOf(agent.call('gate_status'))).not.toBe('accepted');
  expect(await owner('POST', `/agents/${id}/restore`)).toEqual([{ id, name: 'Ada', createdAt: expect.any(Number) }]);
  expect(await codeOf(agent.call('gate_status'))).toBe('unauthorized');
  expect(await codeOf((await service.agent('Ada')).call('gate_status'))).toBe('accepted');
});

test('only a group of tools that exists can be switched off, and the ledger records each switch', async () => {
  expect((await owner('GET', '/agent-setup')).features).toContain('gate');
  expect(await codeOf(owner('POST', '/features-off/add', { name: 'other' }))).toBe('invalid_request');
  await owner('POST', '/features-off/add', { name: 'gate' });
  expect(await owner('GET', '/features-off')).toEqual(['gate']);
  expect(await owner('POST', '/features-off/remove', { name: 'gate' })).toEqual([]);
  expect(await owner('GET', '/ledger?limit=2')).toMatchObject([
    { event: 'features-off.removed', subject: 'gate' },
    { event: 'features-off.added', subject: 'gate' },
  ]);
});
