import { beforeEach, describe, expect, test } from 'vitest';
import { connectAgent, enrolAgent } from '../../../../test/support/agent.ts';
import { accessibilityFaults } from '../../../../test/support/browser.ts';
import { startService } from '../../../../test/support/service.ts';
import { openQuestions, optionsAddress, questionWindow, startSites } from './extension.ts';
import { inTab, openTab, startLending } from './tab-driver.ts';

const [lending, otherService] = await Promise.all([startLending(), startService()]);
const { service, browserId, agent } = lending;
let { browser } = lending;
const { at, requests } = await startSites({
  '/': '<button onclick="this.append(\'ed\')">Press</button>',
  '/vault': ({ response }) =>
    response.setHeader('access-control-allow-origin', '*') && '<title>Balance</title>Balance <button>Pay</button>',
  '/framing': () =>
    `Outside <iframe src="${at('BANK.test.', '/vault')}"></iframe><iframe src="${at('widget.test')}"></iframe>`,
  '/link': () =>
    `<a href="${at('bank.test', '/vault')}">Onward</a><a target=_blank href="${at('bank.test', '/vault')}">Aside</a>`,
  '/redirect': ({ response }) => void response.writeHead(302, { location: at('www.bank.test', '/vault') }).end(),
  '/passing': '<script>navigator.serviceWorker.register("/pass.js")</script>',
  '/pass.js': ({ response }) =>
    void response
      .writeHead(200, { 'content-type': 'text/javascript' })
      .end('onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))'),
  '/strict': ({ response }) =>
    response.setHeader('content-security-policy', "default-src 'none'; require-trusted-types-for 'script'") &&
    '<button>Press</button>',
});
const forbidden = { code: 'forbidden' };
const status = async () => (await service.owner('GET', '/tabs/rules')).browsers[0];
const request = async (change) =>
  (await service.owner('POST', `/tabs/browsers/${browserId}/rules`, change)).browsers[0];
const asked = async () => (await openQuestions(browser)).map(({ site }) => site);

async function share(url) {
  const { page, tabId } = await browser.share(url);
  return { page, ...inTab(agent, tabId) };
}

describe('a blocked site', () => {
  beforeEach(() => browser.settle({ level: 'full', block: ['Bank.test', 'bücher.test'] }));

  test.each(['BANK.TEST', 'bank.test.', 'login.bank.test', 'shop.test@bank.test', 'BÜCHER.test', 'xn--bcher-kva.test'])(
    'is not opened as %s',
    async (host) => {
      const before = requests.length;
      await expect(openTab(agent, at(host, '/vault'))).rejects.toMatchObject(forbidden);
      expect(requests.slice(before).filter(({ pathname }) => pathname === '/vault')).toEqual([]);
    },
  );

  test('is not read after a redirect, a click or a script', async () => {
    const redirected = await openTab(agent, at('shop.test', '/redirect'));
    const clicked = await openTab(agent, at('shop.test', '/link'));
    const aside = inTab(agent, Number(/tabId (\d+)/.exec(await clicked.click('link "Aside"'))[1]));
    await clicked.click('link "Onward"');
    const scripted = await openTab(agent, at('shop.test'));
    await scripted.script(`location = ${JSON.stringify(at('bank.test', '/vault'))}; 0`);
    for (const tab of [redirected, clicked, aside, scripted]) {
      await expect.poll(() => tab.text().catch(({ code }) => code)).toBe('forbidden');
      await expect(tab.act('screenshot')).rejects.toMatchObject(forbidden);
      await expect(tab.script('document.title')).rejects.toMatchObject(forbidden);
    }
    expect(JSON.stringify(await agent.call('tabs_context'))).not.toMatch(/Balance|vault/);
  });

  test('is left out as a frame, and cannot be clicked there', async () => {
    const tab = await share(at('shop.test', '/framing'));
    const read = await tab.read();
    expect(read).toContain('Press');
    expect(read + (await tab.text())).not.toMatch(/Balance|Pay/);
    const { x, y } = await tab.page.frames()[1].getByRole('button').boundingBox();
    await expect(tab.act('left_click', { coordinate: [x + 5, y + 5] })).rejects.toMatchObject(forbidden);
  });

  test.each(['extended', 'full'])('gets no request from a script at %s', async (level) => {
    await browser.settle({ level });
    // On localhost, where a page can have a service worker.
    for (const tab of [await share(at('shop.test', `/?${level}`)), await share(at('localhost', `/passing?${level}`))]) {
      await tab.page.waitForFunction(() => !navigator.serviceWorker || navigator.serviceWorker.controller);
      const outcomes = async (...urls) =>
        JSON.parse(
          await tab.script(
            `Promise.all(${JSON.stringify(urls)}.map((url) => fetch(url, { mode: 'no-cors' }).then(() => 'sent', () => 'stopped')))`,
          ),
        );
      const late = at(`${crypto.randomUUID()}.test`);
      const consoles = [service.origins.console, service.origins.guest].map((origin) =>
        origin.replace('localhost', '127.1'),
      );
      expect(await outcomes(late, at('127.0.0.1'))).toEqual(['sent', 'sent']);
      await browser.settle({ block: [late] });
      expect(await outcomes(late, at('a.bank.test.'), ...consoles)).toEqual(Array(4).fill('stopped'));
    }
  });

  test('is the owner’s to visit again once the tab is taken back', async () => {
    const tab = await share(at('back.test'));
    await tab.script('fetch("/").then(() => 1)');
    await browser.options.getByRole('button', { name: 'Stop: back.test' }).click();
    await expect.poll(() => tab.page.goto(at('bank.test', '/vault')).then(Boolean, () => false)).toBe(true);
  });

  test('holds at once in a tab that is lent', async () => {
    const tab = await share(at('later.test'));
    await tab.read();
    await request({ block: ['later.test'] });
    await expect(tab.read()).rejects.toMatchObject(forbidden);
  });
});

describe('never lent, at any level', () => {
  beforeEach(() => browser.settle({ level: 'full' }));

  test('Sharelet’s own pages, however they are spelled', async () => {
    const { port } = new URL(service.origins.console);
    const spellings = ['LOCALHOST.', '127.1', '[::1]', 'app.localhost'].map((host) => `http://${host}:${port}`);
    for (const url of [...Object.values(service.origins), ...spellings]) {
      await expect(openTab(agent, url)).rejects.toThrow('own pages');
    }
    await expect((await share(service.origins.console)).read()).rejects.toThrow('own pages');
  });

  test('the console of another service', async () => {
    await expect((await openTab(agent, otherService.origins.console)).read()).rejects.toThrow('own pages');
  });

  test('the extension’s pages, where the owner answers', async () => {
    for (const url of [optionsAddress, 'chrome://extensions', `view-source:${at('shop.test')}`]) {
      await expect(openTab(agent, url)).rejects.toMatchObject({
        code: 'forbidden',
        message: expect.stringContaining('Only http and https addresses'),
      });
    }
    await expect((await share(`${optionsAddress}?lent`)).read()).rejects.toThrow('Only web pages');
  });

  test('the hosts in the agent’s HERMES_TABS_OWN_HOSTS', async () => {
    const env = { HERMES_TABS_OWN_HOSTS: ' https://Agent.test:8443/chat, other.test.' };
    const named = await connectAgent(service, { name: 'with-hosts', env });
    await expect(openTab(named, at('agent.test'))).rejects.toThrow('own interface');
    await expect(openTab(agent, at('other.test'))).rejects.toThrow('own interface');
    await service.owner('DELETE', '/tabs/own-hosts?host=other.test');
    expect(await (await openTab(agent, at('other.test'))).read()).toContain('Press');
  });
});

describe('asking for a site', () => {
  beforeEach(() => browser.settle({ level: 'standard', siteMode: 'ask', allowAll: 'off' }));

  async function answered(call, answer) {
    const [result] = await Promise.all([call, browser.answer(answer)]);
    return result;
  }

  test('a shared tab is approved for the site that it showed, and elsewhere only read', async () => {
    const tab = await share(at('first.test'));
    await tab.click('button "Press"');
    await tab.page.goto(at('second.test'));
    const ref = await tab.ref('button "Press"');
    const click = tab.act('left_click', { ref, action_summary: '<b>Order</b> one' });
    const asking = await questionWindow(browser);
    expect(await asking.getByRole('article').innerText()).toMatch(/test-agent.*second\.test.*<b>Order<\/b> one/s);
    expect(await accessibilityFaults(asking)).toEqual([]);
    await expect(answered(click, 'Decline')).rejects.toMatchObject({ code: 'denied' });
    await expect(tab.act('left_click', { ref })).rejects.toMatchObject({ code: 'denied' });
    expect(await asked()).toEqual([]);
    expect(await tab.page.textContent('button')).toBe('Press');
  });

  test('a frame’s site is asked for by itself', async () => {
    const tab = await share(at('framer.test', '/framing'));
    const click = tab.click('button "Press"');
    await expect.poll(asked).toEqual([at('widget.test', '')]);
    await answered(click, 'Allow in this tab');
    expect(await tab.read()).toContain('Pressed');
  });

  test('a late Allow counts for the next call, retries stack no questions, and it is for one tab', async () => {
    const url = at('late.test');
    for (let round = 0; round < 3; round++) {
      const givingUp = new AbortController();
      const call = agent.client.callTool({ name: 'tabs_create', arguments: { url } }, { signal: givingUp.signal });
      await expect.poll(asked).toEqual([at('late.test', '')]);
      givingUp.abort();
      await expect(call).rejects.toThrow('aborted');
    }
    await browser.answer('Allow in this tab');
    const tab = await openTab(agent, url);
    const another = openTab(agent, url);
    await expect.poll(asked).toHaveLength(1);
    await tab.click('button "Press"');
    await Promise.all([
      expect(another).rejects.toMatchObject({ code: 'denied' }),
      (await questionWindow(browser)).close(),
    ]);
  });

  test('a question ends when the rules settle it', async () => {
    const opening = openTab(agent, at('settled.test'));
    const asking = await questionWindow(browser);
    await Promise.all([opening, asking.waitForEvent('close'), browser.settle({ allowAll: '1h' })]);
    expect(await asked()).toEqual([]);
  });

  test('Always and Until restart hold in other tabs', async () => {
    for (const [host, answer] of [
      ['always.test', 'Always'],
      ['session.test', 'Until restart'],
    ]) {
      await answered(openTab(agent, at(host)), answer);
      await (await openTab(agent, at(`${host.toUpperCase()}.`))).click('button "Press"');
    }
  });
});

describe('the indicator', () => {
  test('shows on a strict page, comes back when removed, and Stop ends the loan', async () => {
    const tab = await share(at('strict.test', '/strict'));
    const badge = () => browser.options.evaluate((tabId) => chrome.action.getBadgeText({ tabId }), tab.tabId);
    await tab.call('navigate', { url: at('strict.test', '/strict?again') });
    const shown = tab.page.locator('sharelet-indicator');
    await shown.evaluate((element) => element.remove());
    await shown.waitFor();
    expect(await tab.read()).not.toContain('Stop');

    // Its root is closed, so the button is found as the one place that takes the pointer.
    const point = await shown.evaluate((element) => {
      const y = innerHeight - 38;
      const x = Array.from({ length: innerWidth }, (_, x) => x).find(
        (x) => document.elementFromPoint(x, y) === element,
      );
      return [x + 20, y];
    });
    await tab.act('left_click', { coordinate: point });
    await tab.read();
    await expect.poll(badge).toBe('●');
    await tab.page.mouse.click(...point);
    await expect.poll(badge).toBe('');
    await shown.waitFor({ state: 'detached' });
    await expect(tab.read()).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('a change from outside the browser', () => {
  beforeEach(() => browser.settle({ level: 'standard', siteMode: 'ask', block: ['bank.test'] }));

  test('tightens at once, and loosens on top of the rules at the time of the Allow', async () => {
    const { rules, confirmation } = await request({
      switches: { js: false, passwords: true },
      unblock: ['BANK.test.'],
    });
    expect(rules.switches).toEqual(['devtools', 'act', 'navigate', 'upload', 'download']);
    expect(confirmation).toMatchObject({ state: 'waiting', steps: [{ name: 'passwords' }, { host: 'bank.test' }] });
    expect(confirmation.endsAt - Date.now()).toBeLessThanOrEqual(120_000);
    await expect(openTab(agent, at('bank.test'))).rejects.toMatchObject(forbidden);

    await expect(request({ siteMode: 'all', switches: { upload: false } })).rejects.toMatchObject({ status: 409 });
    await browser.answer('Allow');
    await expect.poll(status).toMatchObject({
      confirmation: { state: 'confirmed' },
      rules: { siteMode: 'ask', switches: ['devtools', 'act', 'navigate', 'download', 'passwords'] },
    });
    expect((await status()).rules.blockedSites).not.toContain('bank.test');
  });

  test('an agent’s key loosens nothing, and an Allow after 120 s counts for nothing', async () => {
    const { api } = await enrolAgent(service);
    await api('POST', `/tabs/browsers/${browserId}/rules`, { level: 'full' });
    await questionWindow(browser);
    await browser.worker.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 120_000;
    });
    await browser.answer('Allow');
    await expect.poll(status).toMatchObject({ confirmation: { state: 'expired' }, rules: { siteMode: 'ask' } });
    expect((await status()).rules.switches).not.toContain('passwords');
  });

  test('a bad part keeps the whole from applying', async () => {
    await expect(request({ enabled: false, block: ['not a site'] })).rejects.toMatchObject({ status: 400 });
    await expect(request({ enabled: 'no' })).rejects.toMatchObject({ status: 400 });
    expect((await status()).rules.enabled).toBe(true);
  });
});

test('a question outlasts the extension’s worker', async () => {
  await request({ switches: { frameTyping: true } });
  await questionWindow(browser);
  const session = await browser.context.newCDPSession(browser.options);
  await session.send('ServiceWorker.enable');
  await session.send('ServiceWorker.stopAllWorkers');
  await browser.answer('Allow');
  await expect.poll(async () => (await status()).rules.switches).toContain('frameTyping');
});

test('a restart keeps the rules and Always, and ends what was allowed until then', async () => {
  await browser.settle({ allowAll: 'session', sites: { [at('always.test')]: 'always', 'session.test': 'session' } });
  const { rules } = await status();
  browser = await browser.restart();
  await expect
    .poll(async () => (await status()).rules)
    .toEqual({ ...rules, allowAllUntil: 0, sites: { [at('always.test', '')]: 'always' } });
  await (await openTab(agent, at('always.test'))).click('button "Press"');
});
