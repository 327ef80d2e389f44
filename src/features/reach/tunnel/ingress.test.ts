import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { holdTunnel } from './connector.ts';
import { tunnelIngress } from './ingress.ts';

vi.mock('./connector.ts', () => ({ holdTunnel: vi.fn((_context, signal) => once(signal, 'abort')) }));

test("a tunnel's address is given out only once its name can be looked up", async () => {
  const ingress = tunnelIngress({ onChange() {} });
  ingress.setNeeded(true);
  await expect.poll(() => holdTunnel.mock.calls).toHaveLength(1);
  const [[, , report]] = holdTunnel.mock.calls;
  const origin = 'https://new-name.invalid';
  report({ state: 'opening', origin });
  expect([ingress.origin(), ingress.status().linkBase]).toEqual([origin, undefined]);
  report({ state: 'reachable', origin });
  expect(ingress.status().linkBase).toBe(`${origin}/s`);
  await ingress.stop();
});
