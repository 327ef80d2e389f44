import { expect, test } from 'vitest';
import { nextRequest } from '../../../../test/support/agent.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer } from '../../../../test/support/mock-server.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { connect } from '../../servers/test/helpers.ts';

const isLoaded = ({ assembly }) => assembly.features.toolGroups().some(({ group }) => group === 'servers');
const toolNames = async (agent) => (await agent.api('GET', '/tools?only=servers')).tools.map(({ name }) => name);

test("it loads no code until a server is passed, and offers that server's tools until it is removed", async () => {
  let service = await startInProcess();
  await connect(service, 'shop', mockServer());
  expect([await toolNames(await service.agent()), isLoaded(service)]).toEqual([[], false]);
  await expect(service.owner('POST', '/passed-servers/add', { name: 'typo' })).rejects.toMatchObject({
    code: 'not_found',
  });
  expect(await service.owner('POST', '/passed-servers/add', { name: 'shop' })).toEqual(['shop']);

  service = await service.restart();
  const agent = await service.agent();
  expect([isLoaded(service), await toolNames(agent)]).toEqual([true, ['shop__echo']]);
  expect(await service.owner('GET', '/passed-servers')).toEqual(['shop']);
  await service.owner('POST', '/passed-servers/remove', { name: 'shop' });
  expect(await toolNames(agent)).toEqual([]);
});

test("long names fit behind Claude Code's prefix, and a gate that lists a longer form of one still holds", async () => {
  const service = await startInProcess();
  const [fits, long, longer] = [43, 44, 70].map((length) => 'delete_'.padEnd(length, 'x'));
  await connect(service, 'shop', mockServer([fits, long, longer]));
  await service.owner('POST', '/passed-servers/add', { name: 'shop' });
  const agent = await service.agent();
  const names = await toolNames(agent);
  expect(new Set(names).size).toBe(3);
  expect(names).toContain(`shop__${fits}`);
  expect(names.map((name) => `mcp__sharelet__${name}`.length)).toEqual([64, 64, 64]);

  const hashed = (tool, length) => `${`shop__${tool}`.slice(0, length - 9)}_${hashOf(`shop/${tool}`).slice(0, 8)}`;
  for (const [tool, listed] of [
    [long, `shop__${long}`],
    [longer, hashed(longer, 64)],
  ]) {
    expect(await agent.call(hashed(tool, 49))).not.toMatchObject({ isError: true });
    await service.owner('POST', '/gated-tools/add', { name: listed });
    const code = codeOf(agent.use(hashed(tool, 49)));
    await service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
    expect(await code).toBe('denied');
  }
});
