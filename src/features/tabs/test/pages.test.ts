import { describe, expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { startSites } from './extension.ts';
import { inTab, openTab, refIn, startLending } from './tab-driver.ts';

const { service, browser, agent } = await startLending();
const counter = (name) =>
  `<button onclick="textContent = '${name} ' + (event.isTrusted ? 'pressed' : 'faked')">${name}</button>`;
const row = (n) =>
  `<tr><td>Order ${n}<td>€${n}.00<td><a href=/orders/${n}>Open</a> <button onclick="closest('tr').remove()">Delete</button>`;
const { at, requests } = await startSites({
  '/': '<title>Home</title><h1>Home</h1><a href=/orders>Orders</a>',
  '/orders': `<title>Orders</title><table>${Array.from({ length: 300 }, (_none, index) => row(index + 1)).join('')}</table>`,
  '/kinds': `<nav aria-label=Site><a href=/><img alt=Logo></a></nav><main><h1>All <em>kinds</em></h1>
    <p>Plain <b>bold</b> and <a href="https://far.test/x">a link</a>.</p><p hidden>Unseen</p>
    <ul><li>One<li><a href=#two>Two</a></ul><details><summary>More</summary>Folded</details>
    <span id=l>Age</span><input type=number aria-labelledby=l value=7 required><input type=submit disabled value=Go>
    <div style="cursor: pointer"><span>Card</span></div><div role=switch aria-checked=true>Dark</div>
    <div contenteditable aria-label=Body>Draft</div><pre>a\n  b</pre><p>button "Fake" [ref_1]</p></main>`,
  '/frames':
    () => `<div style="height: 1500px"></div><iframe style="border: 9px solid; padding: 7px" height=300 src="${at('b.test', '/middle')}"></iframe>
    <iframe srcdoc="${counter('Blank').replaceAll('"', '&quot;')}"></iframe><iframe sandbox srcdoc="<p>Sandboxed"></iframe>`,
  '/middle': () =>
    `<p>Middle</p><input aria-label=Card><div style="height: 600px"></div><iframe src="${at('c.test', '/inner')}"></iframe>`,
  '/inner': `<body bgcolor=red><div style="height: 400px"></div>${counter('Inner')}<script>console.log('from inner')</script>`,
  '/shadows': `<x-open><template shadowrootmode=open>${counter('Open')}<slot></slot></template>Slotted</x-open>
    <div><template shadowrootmode=closed>${counter('Closed')}<div><template shadowrootmode=closed>
    <input aria-label=Deep><input type=password aria-label=Pin></template></div></template></div>`,
  '/dialogs': `<button onclick="textContent = confirm('Sure?') + ' ' + prompt('Name?')">Ask</button>`,
  '/opener':
    () => `<a target=_blank href=/>New tab</a><p id=said></p><script>onmessage = ({ data }) => said.textContent = data</script>
    <button onclick="window.open('${at('id.test', '/popup')}', '', 'width=400,height=400')">Log in</button>`,
  '/popup': `<button onclick="opener.postMessage('Logged in', '*'); window.close()">Allow</button>`,
  '/mouse': `<style>div { position: absolute; width: 100px; height: 100px }</style><body style="height: 3000px">
    <div draggable=true style="left: 0; top: 0" ondragstart="event.dataTransfer.setData('text', 'cargo')"></div>
    <div style="left: 200px; top: 0" ondragover="return false" ondrop="log('dropped ' + event.dataTransfer.getData('text'))"></div>
    <div style="left: 400px; top: 0" onmouseenter="log('hovered')" ondblclick="log('twice ' + event.shiftKey)" oncontextmenu="log('menu'); return false"></div>
    <p style="margin-top: 200px"><input aria-label=Word value=old><button style="position: relative">Under</button></p>
    <div id=cover style="top: 190px; left: 170px"></div><script>const log = (text) => document.title += text + ';'</script>`,
  '/noisy': `<script>console.log('hello', { a: 1 }); fetch('/absent?q=1&access_token=abc').then(() => null.x)</script>`,
});

describe('reading', () => {
  test('an outline has each control and text once, and nothing hidden', async () => {
    const tab = await openTab(agent, at('a.test', '/kinds'));
    expect(
      (await tab.read())
        .replace(/ \[ref_\d+\](?!")/g, '')
        .split('\n')
        .slice(1),
    ).toEqual([
      'navigation "Site"',
      ' link "Logo" /',
      'main',
      ' heading "All kinds"',
      ' "Plain bold and"',
      ' link "a link" https://far.test/x',
      ' "."',
      ' item "One"',
      ' link "Two" /kinds#two',
      ' button "More"',
      ' "Age"',
      ' spinbutton "Age" required value="7"',
      ' button "Go" disabled',
      ' clickable "Card"',
      ' switch "Dark" checked',
      ' textbox "Body"',
      '  "Draft"',
      ' "a\\n  b"',
      ' "button \\"Fake\\" [ref_1]"',
    ]);
    expect(await tab.text()).toContain('All kinds\nPlain bold and a link.\nOne\nTwo\nMore\n');
    expect(await tab.read({ filter: 'interactive' })).not.toContain('heading');
    expect(await tab.read({ depth: 1 })).toContain('17 lines lie deeper');
    expect(await tab.read({ ref_id: await tab.ref('navigation') })).not.toContain('main');
  });

  test('a long page fits its budget, and goes on where it was cut', async () => {
    const tab = await openTab(agent, at('a.test', '/orders'));
    const parts = [];
    for (let offset = 0; offset >= 0; ) {
      const part = await tab.read({ max_chars: 5000, offset });
      expect(part.length).toBeLessThanOrEqual(5000);
      offset = Number(/offset=(\d+)/.exec(part)?.[1] ?? -1);
      parts.push(part.replace(/\n\(\d+ more.*/, ''));
    }
    expect(parts.join('\n')).toBe(await tab.read());
    expect(parts.join('\n').match(/button "Delete"/g)).toHaveLength(300);
  });

  test('references stay, changes come alone, and an old reference never names something new', async () => {
    const tab = await openTab(agent, at('a.test', '/orders'));
    const before = await tab.read();
    const [best] = (await tab.call('find', { query: 'the delete button of order 17' })).split('\n');
    expect(best).toContain('(in row "Order 17 | €17.00")');
    const ref = refIn(best, 'button');
    await tab.act('left_click', { ref });
    const changes = (await tab.read({ changes: true })).split('\n').slice(2);
    expect(changes.map((line) => line.replace(/ \[.*/, ''))).toEqual([
      ' table',
      '- row "Order 17 | €17.00"',
      '-  link "Open"',
      '-  button "Delete"',
    ]);
    expect(await tab.read({ changes: true })).toContain('Nothing has changed.');
    expect((await tab.read()).slice(-500)).toBe(before.slice(-500));
    await expect(tab.act('left_click', { ref })).rejects.toThrow('not on the page now');
    await tab.call('navigate', { url: at('b.test', '/orders') });
    await tab.read();
    await expect(tab.act('left_click', { ref: refIn(before, 'button') })).rejects.toThrow('not on the page now');
  });

  if (hasFeatures('secrets'))
    test('stored secrets are masked, whatever their shape', async () => {
      const values = { KEY: 'first  line-4711\nsecond "line" \\0815', LONG: `${'k9'.repeat(80)}end` };
      for (const [name, value] of Object.entries(values)) await service.owner('PUT', `/secrets/${name}`, { value });
      const { page, tabId } = await browser.share(at('a.test'));
      await page.evaluate(({ KEY, LONG }) => {
        document.body.innerHTML = `<p>${KEY}</p><pre>${KEY}</pre><textarea>${KEY}</textarea><a href="/?x=${LONG}">${LONG}</a>`;
        document.title = LONG;
        console.log(KEY, { LONG });
      }, values);
      const tab = inTab(agent, tabId);
      const reads = [
        await tab.read(),
        await tab.text(),
        await tab.call('find', { query: 'link' }),
        await tab.call('read_console_messages'),
      ];
      reads.push(await tab.script('document.body.textContent'), JSON.stringify(await agent.call('tabs_context')));
      for (const read of reads) {
        expect(read).toContain('«secret:');
        expect(read).not.toMatch(/4711|0815|k9k9/);
      }
    });

  test('console messages and requests can be filtered, and hide credentials', async () => {
    const tab = await openTab(agent, at('a.test', '/noisy'));
    await expect
      .poll(() => tab.call('read_console_messages', { onlyErrors: true }))
      .toMatch(/^error: Uncaught.*TypeError/);
    expect(await tab.call('read_console_messages', { pattern: '^hel+o', clear: true })).toBe('log: hello {a: 1}');
    expect(await tab.call('read_console_messages')).toContain('No entries');
    expect(await tab.call('read_network_requests', { urlPattern: 'absent' })).toBe(
      `GET ${at('a.test', '/absent?q=1&access_token=(hidden)')} 404`,
    );
  });
});

describe('frames and shadow roots', () => {
  test('frames of other origins are read and operated, however deep and far down', async () => {
    await browser.settle({ switches: { frameTyping: true } });
    const tab = await openTab(agent, at('a.test', '/frames'));
    await tab.call('wait_for', { text: 'Inner', timeout: 40 });
    await tab.click('button "Inner"');
    await tab.click('textbox "Card"');
    await tab.act('type', { text: '4242' });
    await tab.click('button "Blank"');
    expect(await tab.read()).toMatch(/"Middle".*value="4242".*Inner pressed.*Blank pressed.*Sandboxed/s);
    await browser.settle({ level: 'standard' });
  });

  test('a blocked frame is in no read, log or screenshot', async () => {
    const tab = await openTab(agent, at('a.test', '/frames'));
    await tab.call('wait_for', { text: 'Inner', timeout: 40 });
    const ref = await tab.ref('button "Inner"');
    await tab.act('hover', { ref });
    const all = async () => [
      await tab.read(),
      await tab.call('read_console_messages'),
      await tab.call('read_network_requests'),
    ];
    for (const read of await all()) expect(read).toMatch(/inner/i);
    await expect.poll(() => redPixels(tab)).toBeGreaterThan(1000);
    await browser.settle({ block: ['c.test'] });
    for (const read of await all()) expect(read).not.toMatch(/inner/i);
    expect(await redPixels(tab)).toBe(0);
    await expect(tab.act('left_click', { ref })).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining('is not on the page now'),
    });
  });

  test('open and closed shadow roots are read and operated', async () => {
    const tab = await openTab(agent, at('a.test', '/shadows'));
    await tab.click('button "Open"');
    await tab.click('button "Closed"');
    await tab.click('textbox "Deep"');
    await expect(tab.act('type', { text: 'ab\tcd' })).rejects.toThrow(/step 4 of 5.*passwords/);
    expect(await tab.read()).toMatch(/Open pressed.*Slotted.*Closed pressed.*value="ab".*password$/s);
  });
});

describe('acting', () => {
  test('a dialog gives a prompt answer, and handle_dialog ends it', async () => {
    const tab = await openTab(agent, at('a.test', '/dialogs'));
    expect(await tab.click('button')).toContain('(confirm) is open: "Sure?"');
    await expect(tab.read()).rejects.toThrow('handle_dialog');
    expect(await tab.call('handle_dialog', { accept: false })).toContain('(prompt) is open');
    await tab.call('handle_dialog', { accept: true, promptText: 'Ann' });
    expect(await tab.text()).toContain('false Ann');
    await expect(tab.call('handle_dialog', { accept: true })).rejects.toThrow('No dialog');
  });

  test('new tabs and popups can be followed, and the owner’s tab stays in front', async () => {
    const front = () =>
      browser.worker.evaluate(async () => (await chrome.tabs.query({ active: true })).map(({ id }) => id));
    const before = await front();
    const tab = await openTab(agent, at('a.test', '/opener'));
    const opened = async (start) => inTab(agent, Number(/tabId (\d+)/.exec(await tab.click(start))[1]));
    await (await opened('link')).call('wait_for', { text: 'Home' });
    await tab.act('screenshot');
    const popup = await opened('button');
    await popup.call('wait_for', { text: 'Allow' });
    await popup.click('button "Allow"');
    await tab.call('wait_for', { text: 'Logged in' });
    await expect.poll(front).toEqual(before);
  });

  test('the mouse and the keyboard', async () => {
    const tab = await openTab(agent, at('a.test', '/mouse'));
    await tab.act('left_click_drag', { start_coordinate: [50, 50], coordinate: [250, 50] });
    await tab.act('hover', { coordinate: [450, 50] });
    await tab.act('double_click', { coordinate: [450, 50], modifiers: 'shift' });
    await tab.act('right_click', { coordinate: [450, 50] });
    expect(await tab.script('document.title')).toBe('dropped cargo;hovered;twice true;menu;');
    await tab.act('triple_click', { ref: await tab.ref('textbox') });
    await tab.act('type', { text: 'New, 100%' });
    await tab.act('key', { text: 'Backspace', repeat: 2 });
    await tab.act('key', { text: 'Home shift+Right Delete shift+f' });
    expect(await tab.read()).toContain('value="Few, 10"');
    await expect(tab.act('key', { text: 'hello' })).rejects.toThrow('is not a key');
    await expect(tab.click('button "Under"')).rejects.toThrow('covered by a <div id="cover">');
    await tab.act('scroll', { scroll_direction: 'down', scroll_amount: 5 });
    expect(await tab.script('scrollY')).toBe('500');
    await tab.act('scroll_to', { ref: await tab.ref('textbox') });
  });

  test('resizing changes the window of a tab in view, and only the viewport of one in the background', async () => {
    const shown = inTab(agent, (await browser.share(at('a.test', '/mouse'))).tabId);
    const hidden = await openTab(agent, at('a.test', '/mouse'));
    await shown.call('resize_window', { width: 1100, height: 900 });
    await hidden.call('resize_window', { width: 390, height: 800 });
    await expect.poll(() => hidden.script('innerWidth')).toBe('390');
    await expect.poll(() => shown.script('outerWidth')).toBe('1100');
  });

  test('navigation waits for the page, goes back and forward, and names a failure', async () => {
    const tab = await openTab(agent, at('a.test'));
    const ref = await tab.ref('link');
    await tab.act('left_click', { ref });
    expect(await tab.read()).toContain('Order 300');
    await tab.call('navigate', { url: 'back' });
    expect(await tab.read()).toContain('heading "Home"');
    await tab.call('navigate', { url: 'forward' });
    expect(await tab.text()).toContain('Order 300 | €300.00');
    await expect(tab.call('navigate', { url: 'nowhere.invalid' })).rejects.toThrow('ERR_NAME_NOT_RESOLVED');
    await expect(tab.call('navigate', { url: 'javascript:alert(1)' })).rejects.toThrow('Only http and https');
    expect((await agent.call('navigate', { url: at('localhost').replace('http://', ' ') })).tabId).toBe(tab.tabId);
    await tab.call('tabs_close');
    await expect(tab.read()).rejects.toMatchObject({ code: 'not_found' });
  });

  test('a script reads, sends or runs freely, as far as the level goes', async () => {
    const tab = await openTab(agent, at('script.test'));
    const send = "(await fetch('/', { method: 'POST', body: 'sent' })).status";
    expect(await tab.script('const links = [...document.links]; links.map((a) => a.textContent)')).toBe('["Orders"]');
    expect(await tab.script('if (document.links.length) 1; else 2 // Both')).toBe('1');
    await expect(tab.script('}); (() => {')).rejects.toThrow('does not parse');
    await expect(tab.script('null.x')).rejects.toThrow('TypeError');
    const post = "fetch('/', { method: 'POST' })";
    for (const text of [
      send,
      post,
      `({ toJSON() { ${post} } })`,
      `(async () => { await 0; ${post} })()`,
      `Promise.resolve().then(() => ${post})`,
    ]) {
      await expect(tab.script(text), text).rejects.toMatchObject({
        code: 'forbidden',
        message: expect.stringContaining('a script may only read'),
      });
    }
    // What it throws is shown without running its code.
    await expect(tab.script(`throw { toString() { ${post} } }`)).rejects.toMatchObject({
      code: 'invalid_input',
      message: expect.stringContaining('The script threw {}'),
    });
    await browser.settle({ level: 'extended' });
    expect(await tab.script(send)).toBe('200');
    expect(requests.filter(({ method }) => method === 'POST').map(({ body }) => body)).toEqual(['sent']);
    await expect(tab.script('document.title = "x"')).rejects.toThrow('no document');
    await browser.settle({ level: 'full' });
    expect(await tab.script('document.title = await Promise.resolve("x"); ({ title: document.title })')).toBe(
      '{"title":"x"}',
    );
    await browser.settle({ level: 'standard' });
  });
});

async function redPixels({ tabId }) {
  const { content } = await agent.client.callTool({ name: 'computer', arguments: { tabId, action: 'screenshot' } });
  return browser.worker.evaluate(async (data) => {
    const picture = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${data}`)).blob());
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    pen.drawImage(picture, 0, 0);
    const bytes = pen.getImageData(0, 0, picture.width, picture.height).data;
    return bytes.filter((red, index) => index % 4 === 0 && red > 240 && bytes[index + 1] < 20).length;
  }, content[1].data);
}
