import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nextRequest } from '../../../../test/support/agent.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { guestOf, root, startService } from '../../../../test/support/service.ts';
import { stringifyExact } from '../../../platform/contract/exact-numbers.ts';
import { launchOf } from './weather.ts';

const ID = '1234567890123456789';
const service = await startService();
const mcp_servers = {
  ids: launchOf([process.execPath, join(root, 'src/features/links/test/guest-page/verbatim-server.js'), 'stdio']),
};
const plugins = { enabled: ['sharelet'], entries: { sharelet: { mcp_allowlist: ['ids'] } } };
const session = await (await createHermes({ service, config: { mcp_servers, plugins } })).open();
await session.call('sharelet_status');

test.each([false, true])(
  "every digit of a Hermes server's result reaches a guest (unconfined: %s)",
  async (unconfined) => {
    await expect
      .poll(() => service.owner('GET', '/tools'))
      .toContainEqual(expect.objectContaining({ id: 'hermes:ids/say', shareable: true }));
    await service.owner('POST', '/servers/hermes:ids/allowances', { unconfined });
    const guest = guestOf((await service.share('hermes:ids/say', { localOnly: true })).url);
    await expect.poll(() => guest.api('GET', '/link')).toMatchObject({ toolAvailable: true });
    const { result } = await guest.run({ json: `{"id":${ID}}` });
    expect(stringifyExact(result.structuredContent)).toBe(`{"id":${ID}}`);
  },
);

test('the owner approves a gated call with every digit of its id', async () => {
  await service.owner('POST', '/gated-tools/add', { name: 'mcp__ids__say' });
  const denied = session.python(
    `from model_tools import handle_function_call\nvalue = handle_function_call("mcp__ids__say", {"id": ${ID}})`,
  );
  const { id, action } = await nextRequest(service);
  expect(action.arguments).toEqual({ id: ID });
  await service.owner('POST', `/approvals/${id}/deny`);
  expect(await denied).toContain('The owner said no');
});
