import { randomBytes } from 'node:crypto';
import { textPack } from '../../../../packs/text/pack.ts';
import { pagesPdf, saying, stream, textOf } from '../../../../test/packs/pdf-files.ts';
import { phone } from '../../../../test/support/browser.ts';
import { relayEnv } from '../../../../test/support/relay.ts';
import { startService } from '../../../../test/support/service.ts';
import { connectTally } from '../../../../test/support/tally.ts';
import { reachBecomes } from '../../../../test/support/tunnel.ts';

/** A link to the bundled text cleanup, which takes `{text}`. */
export function shareText(service, settings = {}) {
  return service.share(`${textPack.name}/text_cleanup`, settings);
}

/** A host with one link, whose runs wait until `tally.release('gate')`. */
export async function hostAt(relayOrigin, env = {}) {
  const service = await startService({ args: ['--relay-url', relayOrigin], env: { ...relayEnv, ...env } });
  const tally = await connectTally(service);
  const { json: link } = await service.cli('share', 'tally/echo', '--fix', '/waitFor="gate"');
  await reachBecomes(service, 'reachable');
  return { service, tally, link, called: () => tally.calls().map(({ text }) => text) };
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
  /** The text of the examples for programs, once they name an address under `base`. */
  async function programPanel(base) {
    await page.getByText('Use from a program').click();
    await sees(`${base}/api/v1/mcp`);
    return page.locator('details', { hasText: 'Use from a program' }).innerText();
  }
  return { page, box, sees, start, programPanel };
}

/** Uploads a PDF whose pages say one, two and three, and gives what the pages of the download say. */
export async function extractPages(browser, url, pages) {
  const { page } = await visit(browser, url);
  // Many times a stream's window, so that flow control takes part.
  const ballast = stream(randomBytes(1_500_000).toString('hex'));
  await page
    .locator('input[type=file]')
    .setInputFiles(pagesPdf(['one', 'two', 'three'].map(saying), { extra: [ballast] }));
  await page.getByRole('textbox', { name: 'Pages' }).fill(pages);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^Download .*\.pdf/ }).click(),
  ]);
  const texts = textOf(await download.path());
  await page.close();
  return texts;
}
