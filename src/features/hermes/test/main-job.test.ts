import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { accessibilityFaults, launchChromium, phone } from '../../../../test/support/browser.ts';
import { enterConsole } from '../../../../test/support/console.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { atFileEnd, guestOf, realServer, runCli } from '../../../../test/support/service.ts';
import { addWeather, launchOf } from './weather.ts';

test('in hermes chat the agent asks, the owner approves, and a guest runs a plugin tool and an MCP tool', async () => {
  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  const hermes = await createHermes();
  const sharelet = {
    mcp_allowlist: ['demo'],
    native_tool_allowlist: [addWeather(hermes.home)],
    settings: { enabled: true, port: 0, guest_port: 0, execution_limit: 77, generation_limit: 0 },
  };
  hermes.configure({
    mcp_servers: { demo: launchOf(realServer('everything')) },
    plugins: { enabled: ['weather'], entries: { sharelet } },
  });
  for (const folder of ['plugins/sharelet', 'plugin-data']) rmSync(join(hermes.home, folder), { recursive: true });
  expect((await runCli(['hermes', 'install'], { env: hermes.env })).code).toBe(0);

  async function ownerApproves([status]) {
    const entry = readFileSync(JSON.parse(status).owner_entry_file, 'utf8').trim();
    expect(status).not.toContain(entry.split('ticket=')[1]);
    const owner = await enterConsole(browser, { ...hermes.service(), entryAddress: () => entry });
    await owner.open('approvals');
    const buttons = owner.page.getByRole('button', { name: 'Approve', exact: true });
    for (const left of [2, 1]) {
      await expect.poll(() => buttons.count()).toBe(left);
      await buttons.first().click();
      await owner.dialog.waitFor();
      await owner.page.keyboard.press('Escape');
    }
    await expect.poll(() => buttons.count()).toBe(0);
    return ['sharelet_list_shares'];
  }

  async function guestsRun(results) {
    const urlOf = (title) => JSON.parse(results.at(-1)).shares.find((share) => share.title === title).url;
    const page = await (await browser.newContext({ ...phone, locale: 'en-GB' })).newPage();
    await page.goto(urlOf('Weather'));
    await page.getByLabel('lat').fill('51.5');
    await page.getByLabel('lon').fill('-0.1');
    await page.getByRole('button', { name: 'Run' }).click();
    const panel = await page.locator('.result-weather').innerText();
    expect(panel).toMatch(/20°C\s+68°F\s+Partly cloudy\s+Feels like\s+19°C\s+Humidity\s+41%\s+Wind\s+16 km\/h/);
    expect(await accessibilityFaults(page)).toEqual([]);
    await expect(guestOf(urlOf('Weather')).run({ lat: 91, lon: 0 })).rejects.toMatchObject({ code: 'invalid_input' });

    const { content } = (await guestOf(urlOf('Picture')).run({})).result;
    expect(content.map(({ type }) => type)).toEqual(['text', 'image', 'text']);
    expect(Buffer.from(content[1].data, 'base64').toString('latin1', 1, 4)).toBe('PNG');
    expect(content[0].text).not.toContain(hermes.home);
    return ['sharelet_connection_status'];
  }

  const { results } = await hermes.chat([
    ['sharelet_status'],
    ['sharelet_create_share', { tool_id: 'hermes-plugin:weather/wx_global', title: 'Weather' }],
    ['sharelet_create_share', { tool_id: 'hermes:demo/get_tiny_image', title: 'Picture' }],
    ownerApproves,
    guestsRun,
  ]);
  expect(JSON.parse(results.at(-1))).toMatchObject({ usage: { used: 2, limit: 77 }, image_allowance: { limit: 0 } });

  // The command line finds the profile's service by itself.
  const { json: status } = await runCli(['status', '--json'], { env: hermes.env });
  expect(status.dataDir).toBe(hermes.dataDir);
  await expect.poll(async () => (await runCli(['status'], { env: hermes.env })).code, { interval: 1000 }).toBe(1);
}, 180_000);
