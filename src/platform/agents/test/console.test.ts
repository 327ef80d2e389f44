import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { launchChromium } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { atFileEnd, startService, tempFolder } from '../../../../test/support/service.ts';
import { codeOf, connectTally } from '../../../../test/support/tally.ts';
import { clientConfigs } from '../contract/client-configs.ts';

const service = await startService({ dataDir: join(tempFolder(), 'R&D "data"') });
const browser = await launchChromium();
atFileEnd(() => browser.close());
const owner = await enterConsole(browser, service);
const { page } = owner;
const agent = await connectAgent(service, { name: '<i>helper' });

test("each client's config reads as that client's format, and the one that is copied starts the door", async () => {
  const folder = tempFolder();
  const fileOf = ({ file }) => join(folder, file.replace('~/', ''));
  const configs = clientConfigs(await service.owner('GET', '/agent-setup'));
  for (const config of configs) {
    mkdirSync(dirname(fileOf(config)), { recursive: true });
    writeFileSync(fileOf(config), config.text);
    expect((await service.cli('connect', fileOf(config))).json).toMatchObject([{ name: 'sharelet', enabled: true }]);
  }
  await owner.open('agents');
  await page.getByLabel('Client').selectOption('Codex');
  const codex = configs.find(({ client }) => client === 'Codex');
  expect(await owner.copy('Copy', page)).toBe(codex.text);
  expect((await service.cli('connect', fileOf(codex), 'sharelet')).json).toMatchObject([{ state: 'ready' }]);
  await service.cli('servers', 'remove', 'sharelet');
});

test('the owner passes a server, gates a tool and revokes an agent', async () => {
  await connectTally(service);
  await agent.toolNames();
  await owner.open('agents');
  await page.getByLabel('tally').click();
  await expect.poll(agent.toolNames).toContain('tally__echo');
  await owner.fill('Tool', 'tally/wipe');
  await owner.press('Add');
  await page.getByRole('button', { name: 'Remove: tally/wipe' }).waitFor();
  await owner.checkScreen();

  await owner.press('Revoke: <i>helper');
  await owner.sees('Revoked');
  expect(await codeOf(agent.call('gate_status'))).toBe('forbidden');
  await owner.press('Allow again: <i>helper');
  await expect.poll(() => codeOf(agent.call('gate_status'))).toBe('accepted');
});

if (hasFeatures('bell')) {
  test("a request sounds and counts in the tab's title, unless that is muted", async () => {
    await page.addInitScript(() => {
      OscillatorNode.prototype.start = () => document.documentElement.toggleAttribute('data-sounded', true);
    });
    await owner.open('settings');
    await page.getByLabel('Sound').waitFor();
    await agent.call('gate_challenge', { action: 'Water the plants' });
    await expect.poll(() => page.title()).toBe('(1) Settings · Sharelet');
    await page.locator('[data-sounded]').waitFor();
    await owner.checkScreen();
    await page.getByLabel('Count in this tab’s title').click();
    await expect.poll(() => page.title()).toBe('Settings · Sharelet');
  });
}
