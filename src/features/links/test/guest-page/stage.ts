import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium, phone } from '../../../../../test/support/browser.ts';
import { atFileEnd, startService, tempFolder } from '../../../../../test/support/service.ts';

export const text = (words) => ({ content: [{ type: 'text', text: words }] });

/** A service with the puppet tool, and a browser for its guests. A run is known by the note that its guest types. */
export async function startStage({ env = {}, chromium = {} } = {}) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'calls'), '');
  const [service, browser] = await Promise.all([startService({ env }), launchChromium(chromium)]);
  atFileEnd(() => browser.close());

  const stage = {
    service,
    browser,
    async connectPuppet(name) {
      await service.connect(name, process.execPath, join(import.meta.dirname, 'puppet-server.js'), folder);
      // Its tool is marked read-only, yet it takes its orders out of the folder.
      await service.owner('POST', `/servers/${name}/allowances`, { add: { write: [folder] } });
    },
    share: (settings = {}, toolId = 'puppet/work') => stage.service.share(toolId, { localOnly: true, ...settings }),
    act: (link, action) => stage.service.owner('POST', `/links/${link.id}/${action}`),
    runsUsed: async (link) => (await stage.service.owner('GET', `/links/${link.id}`)).runsUsed,
    callsWith: (note) =>
      readFileSync(join(folder, 'calls'), 'utf8')
        .split('\n')
        .filter((line) => line === JSON.stringify(note)).length,
    /** `kind` is `progress`, `description`, `question` or `result`. */
    tell(note, kind, order) {
      writeFileSync(join(folder, 'next'), JSON.stringify(order));
      renameSync(join(folder, 'next'), join(folder, `${encodeURIComponent(note)}.${kind}`));
    },
    /** A new guest, in a browser profile of their own. */
    async open(url, options = {}) {
      const page = await (await browser.newContext({ ...phone, ...options })).newPage();
      await page.goto(url);
      return page;
    },
    dismissGuests: () => Promise.all(browser.contexts().map((context) => context.close())),
  };
  await stage.connectPuppet('puppet');
  return stage;
}

export async function run(page, note) {
  await page.getByRole('textbox').first().fill(note);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
}

/** Waits until the words are on show. The copy for screen readers does not count. */
export function sees(page, words) {
  return page.getByText(words).and(page.locator(':not(.visually-hidden)')).first().waitFor();
}

/** The page checks on its link at once when its guest comes back to it, so a test need not wait for a timer. */
export function comeBack(page) {
  return page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
}

export async function downloadBy(page, buttonName) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: buttonName }).click(),
  ]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}
