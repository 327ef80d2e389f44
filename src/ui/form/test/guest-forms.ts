import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium, phone } from '../../../../test/support/browser.ts';
import { atFileEnd, root, startService, tempFolder } from '../../../../test/support/service.ts';

/** The real service and guest page, in front of `tools` that record what they receive. */
export async function startForms(tools) {
  const file = join(tempFolder(), 'tools.json');
  const lastCall = `${file}.last`;
  writeFileSync(file, JSON.stringify(tools));
  const [service, browser] = await Promise.all([startService(), launchChromium()]);
  atFileEnd(() => browser.close());
  await service.connect('mirror', process.execPath, join(root, 'src/ui/form/test/mirror-server.mjs'), file, lastCall);

  async function newPage(options = {}) {
    const page = await browser.newPage({ ...phone, locale: 'en', timezoneId: 'UTC', ...options });
    page.setDefaultTimeout(20_000);
    return page;
  }

  /** Shares a tool with every sensitive input open, unless `inputs` says otherwise. */
  async function open(page, name, inputs = {}) {
    const toolId = name.includes('/') ? name : `mirror/${name}`;
    const { tool } = await service.owner('POST', '/links/preview', { toolId });
    const opened = Object.fromEntries(tool.sensitiveInputs.map((pointer) => [pointer, { access: { kind: 'open' } }]));
    const settings = { localOnly: true, ratePerMinute: 0, title: name, inputs: { ...opened, ...inputs } };
    const { id, localUrl } = await service.share(toolId, settings);
    // Links differ only in their fragment, so going straight from one to the next would load nothing.
    await page.goto(localUrl.replace('#', `?${id}#`), { waitUntil: 'commit' });
    await page.waitForSelector('.form-fields', { state: 'attached' });

    const submit = () => page.locator('[type=submit][aria-disabled=false]').dispatchEvent('click');
    const errors = () => page.locator('.field-error, .form-fields .notice').allTextContents();

    /** Runs the tool, and gives the arguments that reached it. */
    async function run() {
      const answered = page.waitForResponse((response) => response.url().endsWith('/runs'));
      answered.catch(() => {});
      await submit();
      const shown = await errors();
      if (shown.length > 0) throw new Error(`The form refused: ${shown}`);
      if (!(await answered).ok()) throw new Error(`The service refused: ${await page.innerText('form')}`);
      await page.waitForSelector('.guest-run:not(:has(progress)) h2');
      const received = JSON.parse(readFileSync(lastCall, 'utf8'));
      rmSync(lastCall);
      return received;
    }
    return { submit, errors, run };
  }

  return { service, newPage, open };
}

/** Through the real clipboard. The page needs the permission `clipboard-write`. */
export async function pasteInto(box, copied) {
  await box.focus();
  await box.page().evaluate((each) => navigator.clipboard.writeText(each), copied);
  await box.page().keyboard.press('Control+V');
  await box.page().waitForFunction(() => [...document.querySelectorAll('[data-entry]')].some(({ value }) => value));
}
