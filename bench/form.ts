import { randomUUID } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { phone } from '../test/support/browser.ts';
import { gradio } from './peers/peers.ts';
import { type Benchmark, interleave } from './support/measure.ts';
import { startBrowser, timeUntilShown } from './support/pages.ts';
import { startSharelet } from './support/sharelet.ts';

const SLOW_NETWORK = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
const TEXT_BOX = 'textarea, input[type=text]';

export default (async ({ quick }) => {
  const [{ link }, { origin }, browser] = [await startSharelet(), await gradio()(), await startBrowser()];
  const { ours, peer } = await interleave(quick ? 1 : 3, {
    ours: () => firstVisit(browser, link.localUrl, 'form button[type=submit]'),
    peer: () => firstVisit(browser, origin, 'button.lg'),
  });
  return [
    { name: 'Guest form usable, against Gradio', ours: ours.time, peer: peer.time, unit: 'ms', target: 5 },
    { name: 'Guest form, transferred', ours: ours.kilobytes, peer: peer.kilobytes, unit: 'kB', limit: 40 },
    { name: 'Guest form, requests', ours: ours.requests, peer: peer.requests, unit: 'requests', limit: 4 },
  ];
}) satisfies Benchmark;

/** Loads a form with an empty cache, then uses it, to show that it was usable. */
async function firstVisit(browser: Browser, url: string, button: string): Promise<Record<string, number>> {
  const page = await browser.newPage(phone);
  const devtools = await page.context().newCDPSession(page);
  const overNetwork = new Set<string>();
  const sizes: number[] = [];
  devtools.on('Network.requestWillBeSent', ({ requestId, request }) => {
    if (request.url.startsWith('http')) overNetwork.add(requestId);
  });
  devtools.on('Network.loadingFinished', ({ requestId, encodedDataLength }) => {
    if (overNetwork.has(requestId)) sizes.push(encodedDataLength);
  });
  await devtools.send('Network.enable');
  await devtools.send('Network.emulateNetworkConditions', SLOW_NETWORK);

  const time = await timeUntilShown(page, url, [TEXT_BOX, button]);
  const visit = { time, requests: sizes.length, kilobytes: sizes.reduce((sum, size) => sum + size, 0) / 1000 };

  const text = randomUUID();
  await page.locator(TEXT_BOX).first().fill(text);
  await page.click(button);
  await page.waitForFunction(
    (sent) =>
      document.body.textContent.includes(sent) ||
      document.querySelectorAll('textarea, input[type=text]')[1]?.value === sent,
    text,
  );
  await page.close();
  return visit;
}
