import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer } from '../../../../test/support/mock-server.ts';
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
