import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { codeOf } from '../../../../test/support/tally.ts';

const service = await startInProcess();
const agent = await service.agent();
const value = 'a-long-secret-value';
const borrow = (name) => agent.api('POST', '/secrets/commands', { names: [name], command: 'deploy' });

test('a secret is listed without its value, keeps its rules under a new value, and is deleted', async () => {
  await setSecret(service, 'SHOP', value, { hosts: ['https://Shop.invalid/'] });
  await service.owner('PATCH', '/secrets/SHOP', { listed: true });
  await setSecret(service, 'SHOP', 'another-long-value');
  const list = await service.owner('GET', '/secrets');
  expect(list).toMatchObject([{ name: 'SHOP', hosts: ['shop.invalid'], listed: true }]);
  expect(list[0]).not.toHaveProperty('value');
  expect(await service.owner('DELETE', '/secrets/SHOP')).toEqual({ name: 'SHOP' });
  expect((await service.owner('GET', '/ledger')).slice(0, 4).map(({ event }) => event)).toEqual([
    'secret.removed',
    'secret.rotated',
    'secret.changed',
    'secret.set',
  ]);
});

test.each([
  ['PUT', '/secrets/PATH', { value }, 'invalid_request'],
  ['PUT', '/secrets/EMPTY', { value: ' ' }, 'invalid_request'],
  ['PUT', '/secrets/LOOSE', { value, hosts: ['*.invalid'] }, 'invalid_request'],
  ['PUT', '/secrets/MOVED', { value, seen: { setAt: 1 } }, 'conflict'],
  ['PATCH', '/secrets/ABSENT', { listed: true }, 'not_found'],
  ['DELETE', '/secrets/ABSENT', undefined, 'not_found'],
])('%s %s %j is refused as %s', async (method, path, body, code) => {
  expect(await codeOf(service.owner(method, path, body))).toBe(code);
});

test('a command gets a secret that is bound to no host, and nothing for a ticket that was never issued', async () => {
  await setSecret(service, 'OPEN', value, { username: 'ann' });
  await setSecret(service, 'BOUND', value, { hosts: ['shop.invalid'] });
  expect(await borrow('OPEN')).toEqual([{ name: 'OPEN', value, username: 'ann' }]);
  expect(await codeOf(borrow('BOUND'))).toBe('forbidden');
  expect(await codeOf(agent.api('POST', '/secrets/redeem', { ticket: 'unknown' }))).toBe('expired');
});
