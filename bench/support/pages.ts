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

/** From a click until the first frame that holds `outcome`, by the page's own clock. */
export function timeOf(page: Page, button: string, outcome: string): Promise<number> {
  return page.evaluate(
    async ([pressed, awaited]) => {
      const start = performance.now();
      document.querySelector<HTMLElement>(pressed).click();
      while (!document.querySelector(awaited)) await new Promise(requestAnimationFrame);
      document.body.getBoundingClientRect();
      return performance.now() - start;
    },
    [button, outcome],
  );
}

/** Script and layout for each key of a short phrase. */
export function slowestKey(page: Page, box: string, phrase = 'item 123'): Promise<number> {
  return page.locator(box).evaluate(async (element, keys) => {
    element.focus();
    let slowest = 0;
    for (const key of keys) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      document.execCommand('insertText', false, key);
      // Preact renders in a microtask.
      await Promise.resolve();
      document.body.getBoundingClientRect();
      slowest = Math.max(slowest, performance.now() - start);
    }
    return slowest;
  }, phrase);
}
