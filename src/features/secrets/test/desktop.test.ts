import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { accessibilityFaults, launchChromium } from '../../../../test/support/browser.ts';
import { openDesktop } from '../../../../test/support/desktop.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { atFileEnd } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

const main = await createHermes();
const workHome = join(main.home, 'profiles/work');
mkdirSync(workHome, { recursive: true });
const work = await createHermes({ home: workHome });
const [backend, browser] = await Promise.all([main.serve(), launchChromium()]);
atFileEnd(() => browser.close());
const { page, pane, chooseProfile } = await openDesktop(browser, backend);
await pane.getByRole('button').first().waitFor();
await chooseProfile('work');
const dialog = page.getByRole('dialog');
const prompts = () => page.evaluate(() => globalThis.requests);

async function give(name, value, from = page.getByRole('main')) {
  await from.getByRole('button', { name: 'Give Hermes a secret' }).click();
  await dialog.getByRole('textbox').first().fill(name);
  await dialog.locator('[type=password]').fill(value);
}

async function save() {
  await dialog.getByRole('button', { name: 'Save' }).click();
  await dialog.waitFor({ state: 'hidden' });
}

test('the key button saves to the chosen profile alone, and tells Hermes only the name', async () => {
  const value = secretShapes.token('desktop');
  await give('DEPLOY_TOKEN', value);
  expect(await accessibilityFaults(page)).toEqual([]);
  await save();
  expect(await work.service().owner('GET', '/secrets')).toMatchObject([{ name: 'DEPLOY_TOKEN', maskOnly: false }]);
  expect(await main.service().owner('GET', '/secrets')).toEqual([]);
  expect(await prompts()).toEqual([
    ['prompt.submit', { session_id: 'chat', text: expect.stringContaining('$DEPLOY_TOKEN') }],
  ]);
  expect(JSON.stringify(await prompts())).not.toContain(value);
  expect(filesHolding(main.home, value)).toEqual([]);
});

test("from the palette, a provider's key goes to that profile's .env and is not forwarded", async () => {
  const value = secretShapes['long key']('desktop');
  await give('OPENAI_API_KEY', value, page.getByRole('navigation'));
  await dialog.getByRole('checkbox').first().uncheck();
  await save();
  expect(readFileSync(join(workHome, '.env'), 'utf8')).toContain(`OPENAI_API_KEY=${value}`);
  expect(statSync(join(workHome, '.env')).mode & 0o777).toBe(0o600);
  expect(existsSync(join(main.home, '.env'))).toBe(false);
  expect(readFileSync(join(workHome, 'config.yaml'), 'utf8')).not.toContain('env_passthrough');
  expect(await prompts()).toHaveLength(1);
});

test('passing a value to every command is a choice, and a refusal keeps what was typed', async () => {
  await give('PATH', 'for every command 1');
  await dialog.getByRole('checkbox').last().check();
  await dialog.getByRole('button', { name: 'Save' }).click();
  await dialog.getByText('steers how programs run').waitFor();
  await dialog.getByRole('textbox').first().fill('EVERYWHERE');
  await save();
  expect(parse(readFileSync(join(workHome, 'config.yaml'), 'utf8')).terminal.env_passthrough).toEqual(['EVERYWHERE']);
  expect(readFileSync(join(workHome, '.env'), 'utf8')).toContain('for every command 1');
});

test('a new value leaves a secret that is only masked so, and Hermes is not told to use it', async () => {
  const { owner } = work.service();
  await owner('PUT', '/secrets/PRIVATE', { value: 'the first value', maskOnly: true });
  const told = await prompts();
  await give('PRIVATE', 'the second value');
  await save();
  expect(await owner('GET', '/secrets')).toContainEqual(expect.objectContaining({ name: 'PRIVATE', maskOnly: true }));
  expect(await prompts()).toEqual(told);
});
