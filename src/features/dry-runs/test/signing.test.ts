import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { accessibilityFaults, launchChromium, phone } from '../../../../test/support/browser.ts';
import { newDevice, signingOwner, signingPages } from '../../../../test/support/passkeys.ts';
import { atFileEnd } from '../../../../test/support/service.ts';
import { codeOf } from '../../../../test/support/tally.ts';
import { dryRunOf, openStage } from './stage.ts';

const [stage, browser] = await Promise.all([openStage(), launchChromium()]);
atFileEnd(() => browser.close());
const { service } = stage;
const [agent, device] = await Promise.all([enrolAgent(service, 'Ada'), newDevice(browser, phone)]);
const owner = signingOwner(service, device);
await owner.enrol('Laptop');
const pageFor = signingPages(service, device);
const unsigned = (...request) => codeOf(service.owner(...request));
const call = (name, input) => agent.api('POST', '/calls', { name, arguments: input });
const agree = ({ id, digest }) => owner.api('POST', `/approvals/${id}/approve`, { digest });

async function loan() {
  const folder = await stage.folder();
  await call('dry_run_exec', { folder, command: 'true' });
  await agree(await nextRequest(service));
  await call('dry_run_exec', { folder, command: 'echo 1 > notes.txt; echo 2 > other.txt' });
  return dryRunOf(stage, (await service.owner('GET', '/ghost')).at(-1));
}

test("ending an MCP agent's dry run is free and lending it is signed, and for any other it is the reverse", async () => {
  const { id, root, scope } = await loan();
  await owner.api('PATCH', `/ghost/${id}/allowed`, { add: { hosts: ['registry.invalid'] } });
  expect(await unsigned('POST', `/ghost/${id}/off`, { keep: true })).toBe('accepted');
  expect((await pageFor('POST', '/ghost', { root, scope })).words).toContain(
    `Let Ada run commands in a dry run of ${root}`,
  );
  expect(await codeOf(agent.api('POST', '/ghost', { root, scope }))).toBe('unanswered');
  const again = await nextRequest(service);
  expect(again.action.hosts).toEqual(['registry.invalid']);
  await service.owner('POST', `/approvals/${again.id}/deny`);

  const own = await stage.dryRun();
  expect((await pageFor('POST', `/ghost/${own.id}/off`, {})).words).toContain(`works on the real ${own.root}`);
  const shown = await stage.folder();
  const { words } = await pageFor('PATCH', `/ghost/${own.id}/allowed`, { add: { paths: [shown] } });
  expect(words).toContain(`Commands may also read ${shown}`);
});

test('an apply and its undo name the folder, the agent and the files, and show no path or hash', async () => {
  const run = await loan();
  const { id } = (await run.byPath())['notes.txt'];
  const apply = await pageFor('POST', `/ghost/${run.id}/apply`, { changes: [{ id }] });
  expect(apply.words).toContain(`Folder ${run.root} Agent Ada Changes 1 Files notes.txt High risk None`);
  for (const hidden of [id, run.id, '/api/']) expect(apply.words).not.toContain(hidden);
  expect(await accessibilityFaults(device.page)).toEqual([]);
  await apply.sign();
  await apply.send();
  expect((await pageFor('POST', `/ghost/${run.id}/undo`, {})).words).toContain('Files notes.txt');
});

test('a signature is void once its words are no longer true', async () => {
  const run = await stage.dryRun();
  await run.shell('touch seen');
  const discard = await pageFor('POST', `/ghost/${run.id}/discard`, {});
  await discard.sign();
  await run.shell('touch unseen');
  await expect(discard.send()).rejects.toThrow('no longer do what you signed');
  expect(await run.changes()).toHaveLength(2);
});

test('the signing page says when what was approved has failed', async () => {
  const run = await loan();
  await call('dry_run_ask', { folder: run.root, action: 'apply' });
  const { id, digest } = await nextRequest(service);
  await run.shell('touch later');
  const approval = await pageFor('POST', `/approvals/${id}/approve`, { digest });
  await approval.sign();
  await approval.send();
  await device.page.getByRole('heading', { name: 'Failed' }).waitFor();
  await device.sees('Nothing was applied');
});

test('a request that was denied elsewhere is not offered for signing', async () => {
  await call('dry_run_exec', { folder: await stage.folder(), command: 'true' });
  const { id, digest } = await nextRequest(service);
  await pageFor('POST', `/approvals/${id}/approve`, { digest });
  await service.owner('POST', `/approvals/${id}/deny`);
  await device.page.reload();
  await device.sees('Nothing was done');
  expect(await device.page.getByRole('button', { name: 'Sign with passkey' }).count()).toBe(0);
});

test('an apply says which files it deletes, and its folder reads from left to right in Arabic', async () => {
  const run = await loan();
  writeFileSync(join(run.root, 'old.txt'), 'old');
  await call('dry_run_exec', { folder: run.root, command: 'rm old.txt' });
  const changes = Object.values(await run.byPath()).map(({ id }) => ({ id }));
  expect((await pageFor('POST', `/ghost/${run.id}/apply`, { changes })).words).toContain('Deletes old.txt');
  await device.page.locator('select').selectOption('ar');
  await expect.poll(() => device.page.locator('h2 [dir=ltr]').allInnerTexts(), { timeout: 20_000 }).toEqual([run.root]);
});

test('a test command is shown without the credential in it', async () => {
  const { id, root } = await stage.dryRun();
  const command = 'NPM_TOKEN=typed-value npm test';
  for (const request of [
    [`/ghost/${id}/verify`, { approve: command }],
    ['/ghost', { root, unconfined: true, testCommand: command }],
  ]) {
    expect((await pageFor('POST', ...request)).words).toContain('NPM_TOKEN=•••••• npm test');
  }
});
