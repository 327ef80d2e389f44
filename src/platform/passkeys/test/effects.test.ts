import { expect, test } from 'vitest';
import { enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { newDevice, signingOwner, signingPages } from '../../../../test/support/passkeys.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { atFileEnd, startService } from '../../../../test/support/service.ts';
import { codeOf } from '../../../../test/support/tally.ts';

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
const [agent, device] = await Promise.all([enrolAgent(service, 'Ada'), newDevice(browser, phone)]);
const owner = signingOwner(service, device);
await owner.enrol('Laptop');
const unsigned = (...request) => codeOf(service.owner(...request));
const call = (name, input) => agent.api('POST', '/calls', { name, arguments: input });
const pageFor = signingPages(service, device);

if (hasFeatures('secrets'))
  test('deleting a secret is free, and its name then takes no value unsigned, from the owner or by a link', async () => {
    await setSecret(service, 'TOKEN', 'the first value', { hosts: ['api.example.com'] });
    expect(await unsigned('DELETE', '/secrets/TOKEN')).toBe('accepted');
    const { words } = await pageFor('PUT', '/secrets/TOKEN', { value: 'the second value' });
    expect(words).toMatch(/Replace the value of the secret TOKEN .*Goes to Every command/);

    const asking = call('secret_request', { name: 'TOKEN', why: 'To deploy' });
    await service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
    expect((await asking).content[0].text).toContain('denied');
  });

if (hasFeatures('secrets'))
  test("a secret's new host, and the end of its masking, are signed, and a narrower host is not", async () => {
    await setSecret(service, 'OPEN', 'a value for commands');
    await setSecret(service, 'WIDE', 'a value for a site', { hosts: ['*.example.com'] });
    await setSecret(service, 'MASKED', 'a value for nothing', { maskOnly: true });
    expect([
      await unsigned('PATCH', '/secrets/OPEN', { hosts: ['example.org'] }),
      await unsigned('DELETE', '/secrets/MASKED'),
      await unsigned('PATCH', '/secrets/WIDE', { hosts: ['api.example.com'] }),
      await unsigned('PATCH', '/images', { key: null, seen: { hasKey: false } }),
    ]).toEqual(['signature_required', 'signature_required', 'accepted', 'accepted']);
    expect((await pageFor('PATCH', '/secrets/WIDE', { hosts: [] })).words).toContain('Goes to Every command');
  });

test('a link and an agent are named, with the terms that were left unsaid', async () => {
  const request = { toolId: 'text/text_cleanup' };
  expect((await pageFor('POST', '/links', request)).words).toMatch(
    /by a public link .*Runs \d+ .*Expires after 7 days/,
  );
  const { id } = await owner.api('POST', '/links', { ...request, title: 'Tidy', localOnly: true });
  expect((await pageFor('PATCH', `/links/${id}`, { addRuns: 5 })).words).toMatch(/Link Tidy .*More runs 5/);
  const [{ id: agentId }] = await service.owner('GET', '/agents');
  expect((await pageFor('POST', `/agents/${agentId}/restore`)).words).toContain('the revoked agent Ada');
});

test('connecting a server names the stored secrets that it gets, and claims no replacement', async () => {
  const headers = { Authorization: 'Bearer {{secret:BANK}}', Cookie: 'typed-value' };
  const env = { API_KEY: '{{secret:SHOP}}', OTHER: 'a {{secret:MAIL}}', DB_PASS: 'typed-value' };
  const launches = [
    [{ url: 'https://mcp.example/', headers }, ['BANK']],
    [{ command: 'node', env }, ['SHOP', 'MAIL']],
    [{ commandLine: 'API_KEY={{secret:SHOP}} OTHER={{secret:MAIL}} DB_PASS=typed-value node' }, ['SHOP', 'MAIL']],
  ];
  for (const [launch, names] of launches) {
    const { words } = await pageFor('POST', '/servers', { name: 'fresh', replace: true, ...launch });
    for (const name of names) expect(words).toContain(`{{secret:${name}}}`);
    expect(words).not.toMatch(/typed-value|Replaces/);
  }
});

test('a request cannot be signed while a part that describes it is loading, or has failed to load', async () => {
  const { page } = await newDevice(browser);
  const held = new Promise((resolve) => page.route('**/change-entries*', resolve));
  const request = { name: 'wide', command: 'node', allow: { unconfined: true } };
  await page.goto((await service.owner('POST', '/servers', request).catch((error) => error)).details.data.url);
  const [sign, deny] = ['Sign with passkey', 'Deny'].map((name) => page.getByRole('button', { name }));
  expect([await sign.isEnabled(), await deny.isEnabled()]).toEqual([false, true]);

  await (await held).abort();
  await page.getByRole('alert').waitFor();
  expect(await sign.isEnabled()).toBe(false);

  await page.unrouteAll();
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect.poll(() => sign.isEnabled()).toBe(true);
  expect(await page.locator('.card').innerText()).toMatch(/unconfined/i);
});

test('nor can it be approved in the console until what guests would reach is known', async () => {
  const { page, open } = await enterConsole(browser, service);
  await call('sharelet_create_share', { tool_id: 'text/text_cleanup', title: 'Tidy' });
  const held = new Promise((resolve) => page.route('**/api/links/preview', resolve));
  await page.getByRole('link', { name: /^Approvals/ }).click();
  const preview = await held;
  const names = ['Approve', 'Allow less…', 'Deny'];
  const offered = () => Promise.all(names.map((name) => page.getByRole('button', { name, exact: true }).isEnabled()));
  expect(await offered()).toEqual([false, false, true]);

  await preview.abort();
  await page.getByText('Sharelet did not answer').waitFor();
  expect(await offered()).toEqual([false, false, true]);

  await page.unrouteAll();
  await open('approvals');
  await expect.poll(offered).toEqual([true, true, true]);
});
