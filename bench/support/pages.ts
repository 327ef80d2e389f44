import type { Browser, Page } from 'playwright-core';
import { installSystemPackages } from '../../scripts/setup/system.js';
import { launchChromium } from '../../test/support/browser.ts';
import { atFileEnd } from '../../test/support/service.ts';

export async function startBrowser(): Promise<Browser> {
  installSystemPackages(['chromium']);
  const browser = await launchChromium();
  atFileEnd(() => browser.close());
  return browser;
}

/** Opens `url`, and returns the milliseconds by the page's own clock until every selector matches something visible. */
export async function timeUntilShown(page: Page, url: string, selectors: string[]): Promise<number> {
  await page.addInitScript((wanted) => {
    const isShown = (selector: string): boolean =>
      [...document.querySelectorAll(selector)].some((element) => element.checkVisibility());
    function look(): void {
      if (wanted.every(isShown)) globalThis.shownAt = performance.now();
      else requestAnimationFrame(look);
    }
    look();
  }, selectors);
  await page.goto(url, { waitUntil: 'commit' });
  return (await page.waitForFunction(() => globalThis.shownAt)).jsonValue();
}
