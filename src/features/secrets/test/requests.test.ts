import { expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { passSeconds, startInProcess } from '../../../../test/support/in-process.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { seal } from '../contract/sealing.ts';
import { secretLimits } from '../contract/secrets.ts';

const service = await startInProcess();
const ada = await service.agent('Ada');
const ask = (agent, name) => agent.use('secret_request', { name, why: 'To deploy' });
const viewOf = async (name) => (await service.owner('GET', '/secrets')).find((secret) => secret.name === name);
const recorded = async (name) => (await service.owner('GET', '/ledger')).filter(({ event }) => event === name);
const apiOf = ({ url }, origin = service.origins.local) => service.send(`${origin}/s/api/v1`, url.split('#')[1]);

test('an agent learns that its request expired, or that the name got a value which is not listed', async () => {
  await Promise.all([ask(ada, 'LATE'), ask(ada, 'QUIET')]);
  await setSecret(service, 'QUIET', 'a value of the owner');
  passSeconds(secretLimits.requestSeconds);
  expect((await ada.use('secret_list')).endedRequests).toMatchObject({ LATE: 'expired', QUIET: 'given' });
  expect(await recorded('secret.unanswered')).toMatchObject([{ subject: 'LATE' }]);
});

test("an agent's request for an expired secret shows its new term, which the owner can shorten", async () => {
  await setSecret(service, 'STALE', 'the first value', { lifeSeconds: 60 });
  passSeconds(60);
  const asking = ask(ada, 'STALE');
  const request = await nextRequest(service);
  expect(request.action).toMatchObject({ reach: 'every command', lifeSeconds: 86_400 });
  await approve(service, request, { lifeSeconds: 3600 });
  const api = apiOf(await asking);
  await api('POST', '/secret-request', await seal('the second value', (await api('GET', '/secret-request')).publicKey));
  const { expiresAt, setAt } = await viewOf('STALE');
  expect(Math.round((expiresAt - setAt) / 60_000)).toBe(60);
});

test('a link is checked before its body, outlasts a value that cannot be read, and works once', async () => {
  const api = apiOf(await ask(ada, 'ONCE'));
  const sealed = await seal('a value typed once', (await api('GET', '/secret-request')).publicKey);
  expect([
    await codeOf(apiOf({ url: '#unknown' })('POST', '/secret-request', {})),
    await codeOf(api('POST', '/secret-request', {})),
    await codeOf(api('POST', '/secret-request', { ...sealed, data: btoa('something else entirely') })),
    await codeOf(api('POST', '/secret-request', sealed)),
    await codeOf(api('POST', '/secret-request', sealed)),
  ]).toEqual(['unknown_link', 'invalid_request', 'invalid_request', 'accepted', 'unknown_link']);
  expect(await viewOf('ONCE')).toMatchObject({ listed: true });
});

test('the public listener answers a link only while phones are allowed, and none once it is declined', async () => {
  const api = apiOf(await ask(ada, 'AWAY'), service.origins.guest);
  expect(await codeOf(api('GET', '/secret-request'))).toBe('not_found');
  await service.owner('PATCH', '/secret-requests', { fromAnywhere: true });
  expect(await api('GET', '/secret-request')).toMatchObject({ name: 'AWAY', agent: 'Ada' });
  expect(await service.owner('DELETE', '/secret-requests/AWAY?agent=Ada')).toEqual({ fromAnywhere: true, open: [] });
  expect(await codeOf(api('GET', '/secret-request'))).toBe('unknown_link');
});
