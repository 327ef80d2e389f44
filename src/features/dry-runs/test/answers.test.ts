import { expect, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { launchChromium } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { atFileEnd } from '../../../../test/support/service.ts';
import { snapshot } from './operations.ts';
import { openStage } from './stage.ts';

const [stage, browser] = await Promise.all([openStage(), launchChromium()]);
atFileEnd(() => browser.close());
const { service } = stage;
const [ada, bob] = await Promise.all([enrolAgent(service, 'Ada'), enrolAgent(service, 'Bob')]);
const deny = async () => service.owner('POST', `/approvals/${(await nextRequest(service)).id}/deny`);
const pending = () => service.owner('GET', '/approvals');

/** An agent's dry-run tools for one folder. A refusal comes back as `{error}`. */
function toolsOf({ api }, folder) {
  return async (name, input) => {
    const result = await api('POST', '/calls', { name: `dry_run_${name}`, arguments: { folder, ...input } });
    return result.isError ? JSON.parse(result.content[0].text) : result.structuredContent;
  };
}

async function lentFolder() {
  const folder = await stage.folder();
  const call = toolsOf(ada, folder);
  await call('exec', { command: 'true' });
  await approve(service, await nextRequest(service));
  await call('exec', { command: 'echo 1 > a' });
  return { folder, call };
}

test('a no to a loan stands for that agent alone, until it means to ask again', async () => {
  const folder = await stage.folder();
  const codeFor = async (agent, more) =>
    (await toolsOf(agent, folder)('exec', { command: 'true', ...more })).error.code;
  await codeFor(ada);
  await deny();
  expect([await codeFor(ada), await codeFor(ada), await pending()]).toEqual(['denied', 'denied', []]);
  expect([await codeFor(bob), await codeFor(ada, { askAgain: true })]).toEqual(['unanswered', 'unanswered']);
  expect(await pending()).toMatchObject([{ asker: { name: 'Ada' } }, { asker: { name: 'Bob' } }]);
  await deny();
  await deny();
});

test('a denied request is reported, and repeating it first brings the no', async () => {
  const { call } = await lentFolder();
  await call('ask', { action: 'apply' });
  await deny();
  expect((await call('changes')).requests).toMatchObject([{ action: 'apply', status: 'denied' }]);
  expect([(await call('ask', { action: 'apply' })).error.code, await pending()]).toEqual(['denied', []]);
});

test('an apply whose changes have moved on fails in the console, the CLI, the ledger and for the agent', async () => {
  const { folder, call } = await lentFolder();
  async function askAndMoveOn() {
    const { approvalId } = await call('ask', { action: 'apply' });
    await call('exec', { command: 'echo more >> a' });
    return approvalId;
  }
  const failure = expect.stringContaining('Nothing was applied');
  const id = await askAndMoveOn();
  const cli = await service.cli('approvals', 'approve', id, '--yes');
  expect(cli).toMatchObject({ code: 1, json: { state: 'failed', failure } });
  expect(await service.owner('GET', '/ledger')).toContainEqual(
    expect.objectContaining({ event: 'approval.failed', facts: expect.objectContaining({ id, reason: failure }) }),
  );
  expect((await call('changes')).requests).toMatchObject([{ approvalId: id, status: 'failed', failure }]);

  await askAndMoveOn();
  const { page, open, press, sees, checkScreen } = await enterConsole(browser, service);
  await open('approvals');
  await press('Approve');
  await sees('Nothing was applied', page.getByRole('alert'));
  await sees('Failed', page.locator('.settled').first());
  await checkScreen();
  expect(snapshot(folder)).toEqual({});
});

test('a request fails once its dry run has ended', async () => {
  const { call } = await lentFolder();
  await call('ask', { action: 'allow', hosts: ['registry.invalid'] });
  const request = await nextRequest(service);
  await service.owner('POST', `/ghost/${request.action.dryRun}/off`, { discard: true });
  expect(await approve(service, request)).toMatchObject({ state: 'failed', failure: expect.stringContaining('ended') });
});
