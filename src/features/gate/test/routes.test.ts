import { expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import gate from '../feature.ts';
import { matches } from '../pattern.ts';

const service = await startInProcess();
const agent = await service.agent();
const requestOf = ({ challenge_id }) => service.owner('GET', `/approvals/${challenge_id}`);
const isLoaded = ({ assembly }) => assembly.features.toolGroups().some(({ group }) => group === gate.toolGroup);

test('it loads at start only with a listed tool, which stays gated while its own tools are switched off', async () => {
  const first = await startInProcess();
  expect(isLoaded(first)).toBe(false);
  await first.owner('POST', '/gated-tools/add', { name: 'sharelet_list_*' });
  await first.owner('POST', '/features-off/add', { name: 'gate' });
  const second = await first.restart();
  expect(isLoaded(second)).toBe(true);
  expect(await second.owner('GET', '/gated-tools')).toEqual(['sharelet_list_*']);

  const caller = await second.agent();
  const code = codeOf(caller.use('sharelet_list_tools'));
  await second.owner('POST', `/approvals/${(await nextRequest(second)).id}/deny`);
  expect(await code).toBe('denied');
  await second.owner('POST', '/gated-tools/remove', { name: 'sharelet_list_*' });
  expect(await codeOf(caller.use('sharelet_list_tools'))).toBe('accepted');
  expect(isLoaded(await second.restart())).toBe(false);
});

test('a challenge in words can be approved after a restart, before any agent is back', async () => {
  const first = await startInProcess();
  const { challenge_id } = await (await first.agent()).use('gate_challenge', { action: 'Water the fern' });
  const second = await first.restart();
  await approve(second, await nextRequest(second));
  expect(await (await second.agent()).use('gate_verify', { challenge_id })).toMatchObject({ approved: true });
});

test('a challenge that is bound to a tool which is not gated verifies once', async () => {
  const { challenge_id } = await agent.use('gate_challenge', { action: 'Pay', tool: 'pay', arguments: { sum: 5 } });
  await approve(service, await requestOf({ challenge_id }));
  expect((await agent.use('gate_verify', { challenge_id })).approved).toBe(true);
  expect(await agent.use('gate_verify', { challenge_id })).toMatchObject({ status: 'spent', approved: false });
});

test("no agent can sign the ledger with the owner's name", async () => {
  await expect(service.agent(' Owner')).rejects.toThrow(/pass for the owner/);
});

test.each([
  ['terminal', 'Terminal', true],
  ['term', 'terminal', false],
  ['*', 'anything', true],
  ['a/*_file*', 'a/write_file', true],
  ['ab*ba', 'aba', false],
  ['a.c', 'abc', false],
])('the pattern %s on %s gives %s', (pattern, name, expected) => {
  expect(matches(pattern, name)).toBe(expected);
});
