import { expect, test } from 'vitest';
import { approve, nextRequest } from '../support/agent.ts';
import { createHermes } from '../support/hermes.ts';
import { startService } from '../support/service.ts';

const service = await startService();
const hermes = await createHermes({ service });

test('chat', async () => {
  const { results } = await hermes.chat([['gate_status'], ['terminal', { command: 'echo hi' }]]);
  expect(results[0]).toContain('gated_tools');
  expect(results[1]).toContain('hi');
});

test('a gated tool of Hermes waits for the owner', async () => {
  const session = await hermes.open();
  await service.owner('POST', '/gated-tools/add', { name: 'term*' });
  const result = session.call('terminal', { command: 'echo approved' });
  await approve(service, await nextRequest(service));
  expect(JSON.parse(await result).output).toBe('approved');
  hermes.preventStarts();
  await service.stop();
  expect(await session.call('terminal', { command: 'echo approved' })).toContain('The call was not run');
});
