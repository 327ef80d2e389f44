import { textPack } from '../../packs/text/pack.ts';
import { phone } from '../support/browser.ts';

/** A link to the bundled text cleanup, which takes `{text}`. */
export function shareText(service, settings = {}) {
  return service.share(`${textPack.name}/text_cleanup`, settings);
}

/** A guest's page, with the steps of running a tool that takes a text. */
export async function visit(browser, url) {
  const page = await browser.newPage(phone);
  await page.goto(url);
  const box = page.getByRole('textbox').first();
  const sees = (text) => page.getByText(text, { exact: true }).first().waitFor();
  async function start(text) {
    await box.fill(text);
    await page.getByRole('button', { name: 'Run', exact: true }).click();
  }
  return { page, box, sees, start };
}
