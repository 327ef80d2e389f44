import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approve, nextRequest } from '../../../../test/support/agent.ts';
import { startService, tempFolder } from '../../../../test/support/service.ts';
import { connectTabsAgent, startBrowser, startSites } from './extension.ts';
import { inTab, openTab, startLending } from './tab-driver.ts';

let { service, browser, browserId, agent } = await startLending();
const { at } = await startSites({
  '/': `<title>Home</title><button onclick="textContent = 'Pressed'">Press</button><a href=/ target=_blank>Again</a>`,
  '/frozen': `<button onclick="setTimeout(() => { for (;;); }, 50)">Freeze</button>`,
  '/menu': `<input aria-label=User oninput="if (value.length === 2) document.body.insertAdjacentHTML('beforeend', '<iframe src=' + location.hash.slice(1) + '></iframe>')">`,
});
const tabIds = async (who) => (await who.call('tabs_context')).tabs.map(({ tabId }) => tabId);

describe('which tabs an agent reaches', () => {
  test('none of the owner’s, however many, until one is shared, and only until it is taken back', async () => {
    const ids = await browser.worker.evaluate(async (url) => {
      const tabs = await Promise.all(Array.from({ length: 10 }, () => chrome.tabs.create({ url, active: false })));
      return tabs.map(({ id }) => id);
    }, at('private.test'));
    expect(await tabIds(agent)).toEqual([]);
    await expect(inTab(agent, ids[0]).read()).rejects.toMatchObject({ code: 'not_found' });
    await browser.worker.evaluate((ids) => chrome.tabs.remove(ids), ids);

    const { page, tabId } = await browser.share(at('a.test'));
    await expect
      .poll(() => agent.call('tabs_context'))
      .toEqual({ tabs: [{ tabId, owner: 'user', title: 'Home', url: at('a.test') }] });
    await Promise.all([page.waitForEvent('popup'), page.click('a')]);
    await inTab(agent, tabId).click('button');
    expect(await page.textContent('button')).toBe('Pressed');
    expect(await tabIds(agent)).toEqual([tabId]);
    const { loans } = await service.owner('GET', '/overview');
    expect(loans.find(({ kind }) => kind === 'tab').newest).toMatchObject([
      { name: new URL(page.url()).host, holder: 'test-agent' },
    ]);

    await browser.worker.evaluate(
      async (tabId) => chrome.action.onClicked.dispatch(await chrome.tabs.get(tabId)),
      tabId,
    );
    await expect.poll(() => tabIds(agent)).toEqual([]);
    await expect(inTab(agent, tabId).read()).rejects.toMatchObject({ code: 'not_found' });
  });

  test('two agents work at once, each in its own tabs', async () => {
    const other = await connectTabsAgent(service, 'other-agent');
    const [mine, theirs] = await Promise.all([openTab(agent, at('a.test')), openTab(other, at('b.test'))]);
    await Promise.all([mine.click('button'), theirs.click('button')]);
    expect(await theirs.text()).toContain('Pressed');
    expect(await tabIds(other)).toEqual([theirs.tabId]);
    for (const tool of ['read_page', 'tabs_close']) {
      await expect(inTab(other, mine.tabId).call(tool)).rejects.toMatchObject({ code: 'not_found' });
    }
    const [, imageId] = /imageId: (\S+)/.exec(await mine.act('screenshot'));
    await expect(theirs.call('upload_image', { imageId, coordinate: [1, 1] })).rejects.toThrow('No picture');

    const { tabId } = await browser.share(at('c.test'));
    await expect.poll(() => tabIds(agent)).toContain(tabId);
    await inTab(other, tabId).read();
    expect(await tabIds(agent)).toEqual([mine.tabId]);
  });

  test('a frozen tab holds up no other, and can be closed', async () => {
    const [frozen, lively] = [await openTab(agent, at('frozen.test', '/frozen')), await openTab(agent, at('a.test'))];
    await frozen.click('button');
    const stuck = frozen.call('wait_for', { text: 'never' }).catch((error) => error);
    await lively.click('button');
    expect(await tabIds(agent)).toContain(frozen.tabId);
    await frozen.call('tabs_close');
    expect(await stuck).toBeInstanceOf(Error);
  });

  test('a step of a batch that needs approval waits for it like a call of its own', async () => {
    const tab = await openTab(agent, at('a.test'));
    await service.owner('POST', '/gated-tools/add', { name: 'javascript' });
    const batch = agent.call('browser_batch', {
      actions: [{ name: 'javascript', input: { tabId: tab.tabId, text: '6 * 7' } }],
    });
    await approve(service, await nextRequest(service));
    expect(await batch).toContain('42');
  });
});

describe('several browsers', () => {
  test('a second never takes over, an agent picks one for itself, and a missing one is an error', async () => {
    const menu = tempFolder();
    const manifest = { manifest_version: 3, name: 'Menu', version: '1', background: { service_worker: 'menu.js' } };
    const web_accessible_resources = [{ resources: ['menu.html'], matches: ['<all_urls>'] }];
    writeFileSync(join(menu, 'manifest.json'), JSON.stringify({ ...manifest, web_accessible_resources }));
    for (const file of ['menu.js', 'menu.html']) writeFileSync(join(menu, file), '');
    const home = await startBrowser({ extensions: [menu] });
    const deviceId = await home.pair(service, 'Home');
    await home.settle({ siteMode: 'all' });
    const before = await tabIds(agent);
    const roamer = await connectTabsAgent(service, 'roamer');
    expect((await roamer.call('list_connected_browsers')).browsers).toMatchObject([
      { inUse: true },
      { deviceId, inUse: false },
    ]);
    await roamer.call('select_browser', { deviceId });
    expect(await tabIds(agent)).toEqual(before);

    // Another extension's frame, as a password manager shows one, shuts the debugger out for as long as it is there.
    const worker = home.context.serviceWorkers().find((each) => each.url().endsWith('menu.js'));
    const { page, tabId } = await home.share(at('a.test', `/menu#${worker.url().replace(/js$/, 'html')}`));
    const tab = inTab(roamer, tabId);
    const typing = tab.act('type', { ref: await tab.ref('textbox'), text: 'a'.repeat(200) });
    await expect(typing).rejects.toThrow(/Typing stopped at step \d+ of 200.*password manager/);
    // Chromium lets the debugger back in if it asks before the frame has loaded. The frame then reads as empty.
    await expect.poll(() => tab.read().catch(({ message }) => message)).toMatch(/password manager|iframe \S+$/);
    await page.$eval('iframe', (frame) => frame.remove());
    await expect.poll(() => tab.read()).toContain('value="aa');

    await home.stop();
    await expect.poll(async () => (await roamer.call('list_connected_browsers')).browsers).toHaveLength(1);
    await expect(roamer.call('tabs_context')).rejects.toThrow('"Home" is not connected');
    await roamer.call('select_browser', { deviceId: browserId });
    expect(await tabIds(roamer)).toEqual([]);
  });
});

describe('it reconnects by itself', () => {
  test('after the service restarts, with tabs and references kept', async () => {
    const tab = await openTab(agent, at('a.test'));
    const ref = await tab.ref('button');
    await service.stop('SIGKILL');
    service = await startService({ dataDir: service.dataDir, args: ['--port', new URL(service.origins.console).port] });
    await expect.poll(() => tabIds(agent)).toContain(tab.tabId);
    await tab.act('left_click', { ref });
    expect(await tab.text()).toContain('Pressed');
  });

  test('after the worker is stopped, with tabs and references kept', async () => {
    const tab = await openTab(agent, at('a.test'));
    const ref = await tab.ref('button');
    const connectedAt = async () => (await service.owner('GET', '/tabs')).browsers[0].connectedAt;
    const before = await connectedAt();
    const session = await browser.context.newCDPSession(browser.options);
    await session.send('ServiceWorker.enable');
    await session.send('ServiceWorker.stopAllWorkers');
    await expect.poll(connectedAt).not.toBe(before);
    // The alarm that wakes it comes every 30 s. This is the same alarm, sooner.
    await browser.options.evaluate(() => chrome.alarms.create('reconnect', { when: Date.now() }));
    await tab.act('left_click', { ref });
    expect(await tab.text()).toContain('Pressed');
  });

  test('after the browser restarts, with nothing lent', async () => {
    browser = await browser.restart();
    expect(await tabIds(agent)).toEqual([]);
    expect(await (await openTab(agent, at('a.test'))).read()).toContain('button "Press"');
  });
});
