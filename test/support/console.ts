import { expect } from 'vitest';
import { accessibilityFaults, desktop } from './browser.ts';

/** The owner, inside the console. The run fails if the page ever throws. */
export async function enterConsole(browser, service, options = {}) {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const page = await (await browser.newContext({ ...desktop, permissions, ...options })).newPage();
  page.on('pageerror', (error) => expect.fail(`The console threw: ${error.stack}`));
  await page.goto(await service.entryAddress());
  await page.getByRole('searchbox').waitFor();
  const dialog = page.locator('dialog[open]').last();
  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  return {
    page,
    dialog,
    press,
    /** Loads the page afresh, so that no test sees what another left open. */
    async open(...path) {
      await page.goto(`${service.origins.console}/#/${path.map(encodeURIComponent).join('/')}`);
      await page.reload();
    },
    sees: (words, within = page) => within.getByText(words).filter({ visible: true }).first().waitFor(),
    fill: (label, text, within = page) => within.getByLabel(label, { exact: true }).fill(text),
    async copy(name, within = dialog) {
      await press(name, within);
      await within.getByRole('button', { name: 'Copied' }).waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    },
    /** The screen passes axe, and nothing sticks out sideways. */
    async checkScreen() {
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      expect(await accessibilityFaults(page)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
    },
  };
}
