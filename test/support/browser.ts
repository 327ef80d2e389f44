import { execFileSync } from 'node:child_process';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const desktop = { viewport: { width: 1280, height: 800 } };

export function chromiumPath() {
  return process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
}

/** Leaves Chromium unable to look up any name but `localhost` and those in `hostRules`. */
export function offlineArgs(hostRules = []) {
  const rules = [...hostRules, 'MAP * ~NOTFOUND', 'EXCLUDE localhost', 'EXCLUDE 127.*'];
  return ['--disable-gpu', '--disable-quic', `--host-resolver-rules=${rules.join(',')}`];
}

export function launchChromium({ hostRules = [], args = [] } = {}) {
  return chromium.launch({ executablePath: chromiumPath(), args: [...offlineArgs(hostRules), ...args] });
}

/** What axe finds against WCAG 2.2 AA, one line a rule. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice'] }),
  );
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(', ')}`);
}
