import { expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { dataResult } from '../../../platform/calls/agent-tool.ts';
import { defineFeature } from '../../../platform/definition.ts';
import { features } from '../../../programs/features.ts';

const value = 'a-long-secret-value';
const isLoaded = ({ assembly }) => assembly.features.toolGroups().some(({ group }) => group === 'secrets');
const ask = async (service, name) => (await service.agent()).use('secret_request', { name, why: 'To deploy' });

/** Another feature, with a tool that has an id as a server's has, and that answers with what it is given. */
const echoing = defineFeature({
  name: 'echoing',
  toolGroup: 'echoing',
  isInUse: () => true,
  uses: ['vault'],
  load: async () => ({
    createFeature: ({ vault }) => ({
      agentTools: () => [
        {
          name: 'echo',
          id: 'mock/echo',
          definition: () => ({ name: 'echo' }),
          call: async (args) => dataResult(vault.maskDeep(args)),
        },
      ],
    }),
  }),
});

test('with nothing stored it is not loaded, and the first secret is masked and guarded at once', async () => {
  const service = await startInProcess({ features: [...features, echoing] });
  expect(isLoaded(service)).toBe(false);
  await setSecret(service, 'TOKEN', value);
  const agent = await service.agent();
  expect(await agent.use('echo', { text: value })).toEqual({ text: '«secret:TOKEN»' });
  await expect(agent.use('echo', { text: '«secret:TOKEN»' })).rejects.toThrow('would destroy the real value');
});

test('switching it off hides its tools, and a stored secret stays masked and guarded after a restart', async () => {
  const first = await startInProcess({ features: [...features, echoing] });
  await setSecret(first, 'TOKEN', value);
  await first.owner('POST', '/features-off/add', { name: 'secrets' });
  const second = await first.restart();
  expect(isLoaded(second)).toBe(true);
  const agent = await second.agent();
  expect(await codeOf(agent.use('secret_list'))).toBe('not_found');
  expect(await agent.use('echo', { text: value })).toEqual({ text: '«secret:TOKEN»' });
  await expect(agent.use('echo', { text: '«secret:TOKEN»' })).rejects.toThrow('would destroy the real value');
});

test('an ended request does not load it, and the agent still learns the ending', async () => {
  const first = await startInProcess();
  await ask(first, 'REFUSED');
  await first.owner('DELETE', '/secret-requests/REFUSED');
  const second = await first.restart();
  expect(isLoaded(second)).toBe(false);
  expect((await (await second.agent()).use('secret_list')).endedRequests).toEqual({ REFUSED: 'declined' });
});

test('a request that a stop cut off is recorded as unanswered, though nobody asks', async () => {
  const first = await startInProcess();
  await ask(first, 'CUT_OFF');
  const second = await first.restart();
  await expect
    .poll(async () => (await second.owner('GET', '/ledger'))[0])
    .toMatchObject({ event: 'secret.unanswered', subject: 'CUT_OFF' });
  expect(isLoaded(await second.restart())).toBe(false);
});

test('allowing phones alone opens the public address again after a restart', async () => {
  const first = await startInProcess();
  await first.owner('PATCH', '/secret-requests', { fromAnywhere: true });
  const second = await first.restart();
  expect(isLoaded(second)).toBe(true);
  await expect.poll(async () => (await second.owner('GET', '/reach')).state).not.toBe('idle');
});

test("a removed secret's name does not load it, and a value for that name is still a replacement", async () => {
  const first = await startInProcess();
  await setSecret(first, 'GONE', value);
  await first.owner('DELETE', '/secrets/GONE');
  const second = await first.restart();
  expect(isLoaded(second)).toBe(false);
  const { loosens } = await configOfSet(second);
  const requestFor = (name) => ({ params: { name }, body: { value } });
  expect([loosens(requestFor('GONE')), loosens(requestFor('NEW'))]).toEqual([true, false]);
});

test('a replacement that waits can be approved after a restart, before any agent is back', async () => {
  const first = await startInProcess();
  await setSecret(first, 'TOKEN', value);
  void ask(first, 'TOKEN').catch(() => {});
  await nextRequest(first);
  const second = await first.restart();
  await approve(second, await nextRequest(second));
  expect((await ask(second, 'TOKEN')).url).toContain('/secret#');
});

/** How the owner's door judges `PUT /secrets/:name`. Enrolling a passkey to see that would take a browser. */
async function configOfSet({ assembly: { features } }) {
  const routes = [];
  const feature = await features.load(features.definitions.find(({ name }) => name === 'secrets'));
  feature.ownerRoutes({ route: (options) => routes.push(options) });
  return routes.find(({ method }) => method === 'PUT').config;
}
