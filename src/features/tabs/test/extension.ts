import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { vi } from 'vitest';
import { connectAgent } from '../../../../test/support/agent.ts';
import { chromiumPath, offlineArgs } from '../../../../test/support/browser.ts';
import { atFileEnd, root, tempFolder } from '../../../../test/support/service.ts';
import { extensionOrigin } from '../contract/tabs.ts';

export const optionsAddress = `${extensionOrigin}/options/index.html`;

/**
 * Chromium with the built extension. Names under `.test` lead to loopback, and no other name resolves.
 * `context` stands for the owner's hands, and leaves focus and dialogs as they are.
 */
export async function startBrowser({ profile = tempFolder(), extensions = [] } = {}) {
  const child = spawn(
    chromiumPath(),
    [
      ...offlineArgs(['MAP *.test 127.0.0.1', 'MAP *.test. 127.0.0.1']),
      ...['--headless', '--no-sandbox', '--no-first-run', '--disable-background-networking', '--password-store=basic'],
      ...[
        '--remote-debugging-port=0',
        '--screen-info={1920x1080}',
        '--window-size=1280,900',
        `--user-data-dir=${profile}`,
      ],
      `--load-extension=${[join(root, 'dist/extension'), ...extensions].join()}`,
      'about:blank',
    ],
    { stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const exited = once(child, 'exit');
  async function stop() {
    child.kill();
    await exited;
  }
  atFileEnd(stop);
  const endpoint = await new Promise((resolve, reject) => {
    createInterface({ input: child.stderr }).on(
      'line',
      (line) => /ws:\S+/.test(line) && resolve(/ws:\S+/.exec(line)[0]),
    );
    exited.then(() => reject(new Error('Chromium did not start')));
  });
  const driver = await chromium.connectOverCDP(endpoint, { noDefaults: true });
  const [context] = driver.contexts();
  context.on('dialog', () => {});
  const isOurs = (worker) => worker.url().startsWith(extensionOrigin);
  const worker = context.serviceWorkers().find(isOurs) ?? (await context.waitForEvent('serviceworker', isOurs));
  const options = await context.newPage();
  await options.goto(optionsAddress);
  const changePairing = (pairing) => options.evaluate((pairing) => chrome.runtime.sendMessage({ pairing }), pairing);

  return {
    context,
    worker,
    /** The extension's options page, from which `chrome.*` can be called. */
    options,
    changePairing,
    /** Presses a button of the oldest open question, as the owner. */
    async answer(name) {
      const asking = await questionWindow({ context });
      const isLast = (await openQuestions({ options })).length === 1;
      const closed = isLast && asking.waitForEvent('close');
      // The window may close before the click is reported as done.
      const button = asking.getByRole('button', { name, exact: true }).first();
      await Promise.all([closed, button.click().catch((error) => closed || Promise.reject(error))]);
    },
    /** Changes the rules as the owner does on the options page, where nothing needs confirming. */
    async settle(change) {
      const refusal = await options.evaluate(
        (change) => chrome.runtime.sendMessage({ policy: { type: 'change', change } }),
        change,
      );
      if (refusal) throw new Error(refusal.error.message);
    },
    stop,
    /** Leaves the browser running with nothing attached but the extension. */
    letGo: () => driver.close(),
    restart: () => stop().then(() => startBrowser({ profile })),
    /** Returns the browser's id. */
    async pair({ owner }, name) {
      const outcome = await changePairing({ type: 'pair', name, ...(await owner('POST', '/tabs/pairings')) });
      if (outcome !== 'connected') throw new Error(`Pairing ended as ${outcome}`);
      return (await owner('GET', '/tabs')).browsers.at(-1).id;
    },
    /** Opens a page as the owner, and presses the toolbar button on it. */
    async share(url) {
      const page = await context.newPage();
      await page.goto(url);
      const tabId = await worker.evaluate(async (url) => {
        const tab = (await chrome.tabs.query({})).findLast((each) => each.url === url);
        const lent = new Promise((resolve) =>
          chrome.storage.session.onChanged.addListener(
            ({ loans }) => loans?.newValue.some((loan) => loan.tabId === tab.id) && resolve(),
          ),
        );
        chrome.action.onClicked.dispatch(tab);
        await lent;
        return tab.id;
      }, page.url());
      return { page, tabId };
    },
  };
}

export function openQuestions({ options }) {
  return options.evaluate(async () => (await chrome.storage.session.get('questions')).questions ?? []);
}

/** The extension's window of questions, once it shows one. */
export async function questionWindow({ context }) {
  const find = () => context.pages().find((page) => page.url().endsWith('/questions.html')) ?? false;
  const page = await vi.waitUntil(find, { timeout: 20_000 });
  await page.getByRole('article').first().waitFor();
  return page;
}

export function connectTabsAgent(service, name = 'test-agent') {
  return connectAgent(service, { name, args: ['--only', 'tabs'] });
}

/**
 * One loopback server that is any number of sites: `at('shop.test', '/cart')`. A page is HTML, or a function of
 * `{request, response, body}` that returns HTML or answers by itself.
 */
export async function startSites(pages) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const { hostname, pathname } = new URL(request.url, `http://${request.headers.host}`);
    requests.push({ method: request.method, hostname, pathname, body: String(body) });
    const page = pages[pathname];
    const html = typeof page === 'function' ? await page({ request, response, body }) : page;
    if (response.headersSent) return;
    response.writeHead(html ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(`<!doctype html>${html ?? 'Not found'}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  return { requests, at: (host, path = '/') => `http://${host}:${server.address().port}${path}` };
}
