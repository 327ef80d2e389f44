import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { launchChromium } from '../../../../test/support/browser.ts';
import { newDevice, portOf, signingOwner } from '../../../../test/support/passkeys.ts';
import { atFileEnd, startService } from '../../../../test/support/service.ts';

const newOrigin = async () => `http://127.0.0.1:${await portOf(createServer((_request, reply) => reply.end()))}`;
const [usualOrigin, otherOrigin] = [await newOrigin(), await newOrigin()];
const usual = ['--execution-limit', '500', '--public-origin', usualOrigin];
let [service, browser] = await Promise.all([startService({ args: usual }), launchChromium()]);
atFileEnd(() => browser.close());
const laptop = await newDevice(browser);
await signingOwner(service, laptop).enrol('Laptop');
await service.owner('PUT', '/ceilings/execution', { limit: 100 });
await service.stop();

const start = (args) => startService({ dataDir: service.dataDir, args });
const refusalOf = (args) => start(args).then(expect.unreachable, ({ message }) => message);

test('with a passkey, a flag that would loosen is refused with its remedy', async () => {
  expect(await refusalOf(['--execution-limit', '501'])).toContain('sharelet ceiling execution 501');
  expect(await refusalOf(['--relay-url', usualOrigin])).toMatch(/--relay-url .* Settings/);
});

test('the usual flags still start it, and do not undo a lowering', async () => {
  service = await start([...usual, '--generation-limit', '3']);
  expect(await service.owner('GET', '/ceilings')).toMatchObject({
    execution: { limit: 100 },
    generation: { limit: 3 },
  });
  expect((await service.owner('GET', '/reach/settings')).choice.origin).toBe(usualOrigin);
  await service.stop();
});

test('what was signed can then be given as a flag, and the address that was left cannot', async () => {
  service = await start([]);
  const { api } = signingOwner(service, laptop);
  await api('PUT', '/ceilings/execution', { limit: 501 });
  await api('PUT', '/reach/settings', { via: 'origin', origin: otherOrigin });
  const chosen = (await api('GET', '/ledger')).filter(({ event }) => event === 'address.chosen');
  expect(chosen.map(({ subject }) => subject)).toEqual([otherOrigin, usualOrigin]);
  await service.stop();

  expect(await refusalOf(usual)).toContain('--public-origin');
  service = await start(['--execution-limit', '501', '--public-origin', `${otherOrigin}/`]);
  expect((await service.owner('GET', '/ceilings')).execution.limit).toBe(501);
});
