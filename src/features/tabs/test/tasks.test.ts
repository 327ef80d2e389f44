import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { startSites } from './extension.ts';
import { inTab, openTab, refIn, startLending } from './tab-driver.ts';

const PASSWORD = 'correct-horse-7-battery';
const { service, browser, agent } = await startLending();
const { at, requests } = await startSites({
  '/login': `<title>Sign in</title><form method=post action=/session>
    <label>Email <input name=email type=email autocomplete=username></label>
    <label>Password <input name=word type=password></label>
    <button type=button onclick="form.word.type = 'text'">Show</button><button>Sign in</button></form>`,
  '/session'({ body, response }) {
    if (new URLSearchParams(String(body)).get('word') !== PASSWORD) return 'Wrong password';
    response.writeHead(303, { location: '/account', 'set-cookie': 'in=1' }).end();
  },
  '/account': ({ request }) => (request.headers.cookie === 'in=1' ? `<h1>Welcome</h1>Yours is ${PASSWORD}` : 'Who?'),
  '/apply': `<form method=post action=/applied enctype=multipart/form-data>
    <fieldset id=one><label for=n>Name</label><input id=n name=name required>
      <label>Country <select name=country><option value=de>Germany<option value=jp>Japan</select></label>
      <label>Start <input type=date name=start></label>
      <button type=button onclick="one.hidden = true; setTimeout(() => two.hidden = false, 200)">Next</button></fieldset>
    <fieldset id=two hidden><h2>Documents</h2><textarea name=note aria-label=Note></textarea>
      <select name=days multiple aria-label=Days><option>Mon<option>Tue<option>Wed</select>
      <label><input type=checkbox name=terms style="display: none"> I agree</label>
      <input type=file name=cv aria-label=CV><button>Send</button></fieldset></form>`,
  '/applied': '<h1>Thank you</h1>',
  '/files': `<input type=file aria-label=Plain onchange="show(files)"><button onclick="pick()">Attach</button>
    <div tabindex=0 ondragover="return false" ondrop="show(event.dataTransfer.files); return false">Drop here</div>
    <p id=got></p><script>
    const show = async ([file]) => got.textContent = [file.name, file.type, (await file.text()).slice(0, 10)].join(' ');
    const pick = () => Object.assign(document.createElement('input'), { type: 'file', onchange() { show(this.files) } }).click();
    </script>`,
});
if (hasFeatures('secrets'))
  await service.owner('PUT', '/secrets/SHOP', {
    value: PASSWORD,
    hosts: ['localhost', '127.0.0.1'].map((host) => new URL(at(host)).host),
  });
const fillSecret = async (tab, start = 'textbox "Password"') =>
  tab.call('form_input', { ref: await tab.ref(start), secret: 'SHOP' });

test('the tools have their public names', async () => {
  expect((await agent.toolNames()).sort().join(' ')).toBe(
    'browser_batch computer file_upload find form_input get_page_text gif_creator handle_dialog javascript list_connected_browsers navigate read_console_messages read_network_requests read_page resize_window select_browser switch_browser tabs_close tabs_context tabs_create upload_image wait_for',
  );
});

if (hasFeatures('secrets'))
  describe('a stored secret', () => {
    test('signs in, and cannot be read back', async () => {
      const tab = await openTab(agent, at('localhost', '/login'));
      await tab.act('type', { ref: await tab.ref('textbox "Email"'), text: 'Ann@shop.test' });
      await fillSecret(tab);
      await tab.click('button "Show"');
      expect(await tab.read()).toMatch(/textbox "Password" \[ref_\d+\] password filled\n/);
      await expect(tab.script('btoa(document.forms[0].word.value)')).rejects.toThrow('stored secret was filled');
      await expect(tab.act('key', { ref: await tab.ref('textbox "Password"'), text: 'Backspace' })).rejects.toThrow(
        'cannot be edited',
      );
      expect(await tab.click('button "Sign in"')).toContain(at('localhost', '/account'));
      expect(requests.find(({ method }) => method === 'POST').body).toBe(`email=Ann%40shop.test&word=${PASSWORD}`);
      for (const read of [await tab.read(), await tab.text()]) expect(read).toContain('Yours is «secret:SHOP»');
      expect(await tab.call('find', { query: 'horse' })).toBe('Nothing on the page matches.');
      await expect(tab.call('wait_for', { text: 'correct-h', timeout: 0 })).rejects.toThrow('did not happen');
    });

    test('goes to no other site, and into no other kind of field', async () => {
      const other = await openTab(agent, at('other.test', '/login'));
      await expect(fillSecret(other)).rejects.toMatchObject({ code: 'forbidden' });
      expect(await other.read()).not.toContain('filled');
      await expect(fillSecret(await openTab(agent, at('localhost', '/login')), 'textbox "Email"')).rejects.toThrow(
        'only into a password field',
      );
    });

    test('is not filled where a script may be listening', async () => {
      await browser.settle({ level: 'full' });
      const tab = await openTab(agent, at('127.0.0.1', '/login'));
      await tab.script('oninput = (event) => document.title = btoa(event.target.value)');
      await expect(fillSecret(tab)).rejects.toThrow('could be listening');
      await browser.settle({ level: 'standard' });
    });
  });

test('a password that the owner typed is in no read, even once it is shown', async () => {
  const { page, tabId } = await browser.share(at('mail.test', '/login'));
  await page.fill('[name=word]', 'typed-by-owner');
  const tab = inTab(agent, tabId);
  await tab.click('button "Show"');
  expect(await page.getAttribute('[name=word]', 'type')).toBe('text');
  expect((await tab.read()) + (await tab.text()) + (await tab.call('find', { query: 'password' }))).not.toContain(
    'typed-by',
  );
  await expect(tab.script('document.forms[0].word.value')).rejects.toThrow('"passwords"');
  const shown = await picture();
  await page.$eval('[name=word]', (field) => Object.assign(field, { value: 'WWWWW-WW-WWWWW' }));
  expect(await picture()).toBe(shown);

  async function picture() {
    const { x, y, width, height } = await page.locator('[name=word]').boundingBox();
    const input = { tabId, action: 'zoom', region: [x + 4, y + 4, x + width - 20, y + height - 4] };
    return (await agent.client.callTool({ name: 'computer', arguments: input })).content[1].data;
  }
});

describe('uploads', () => {
  const folder = tempFolder();
  const allowed = join(folder, 'out');
  mkdirSync(allowed);
  writeFileSync(join(allowed, 'résumé.txt'), 'My career');
  writeFileSync(join(folder, 'out-private.txt'), 'Private');

  test('a form of two steps is sent with its file', async () => {
    await service.cli('tabs', 'uploads', 'add', allowed);
    const tab = await openTab(agent, at('jobs.test', '/apply'));
    await tab.fill('textbox "Name"', 'Zoë 山田');
    await tab.fill('select "Country"', 'Japan');
    await expect(tab.fill('textbox "Start"', '1.2.2030')).rejects.toThrow('2030-12-31');
    await tab.fill('textbox "Start"', '2030-02-01');
    await tab.click('button "Next"');
    await tab.call('wait_for', { text: 'documents', text_gone: 'Country' });
    const outline = await tab.read();
    const step = (name, start, input) => ({ name, input: { tabId: tab.tabId, ref: refIn(outline, start), ...input } });
    const actions = [
      step('computer', 'textbox "Note"', { action: 'type', text: 'Line "1"\nß 😀' }),
      step('form_input', 'select "Days"', { value: ['Mon', 'Wed'] }),
      step('form_input', 'checkbox "I agree"', { value: true }),
      step('file_upload', 'file "CV"', { paths: [join(allowed, 'résumé.txt')] }),
      step('computer', 'button "Send"', { action: 'left_click' }),
    ];
    expect(await agent.call('browser_batch', { actions })).toContain('/applied');
    const { body } = requests.find(({ pathname }) => pathname === '/applied');
    const values = [...body.matchAll(/\r\n\r\n(.*?)\r\n--/gs)].map(([, value]) => value);
    expect(values).toEqual(['Zoë 山田', 'jp', '2030-02-01', 'Line "1"\r\nß 😀', 'Mon', 'Wed', 'on', 'My career']);
    expect(body).toContain('filename="résumé.txt"');
  });

  test('come only from the named folders', async () => {
    symlinkSync(join(folder, 'out-private.txt'), join(allowed, 'link.txt'));
    writeFileSync(join(allowed, 'large.bin'), Buffer.alloc(11 * 2 ** 20));
    const tab = await openTab(agent, at('jobs.test', '/files'));
    const ref = await tab.ref('file');
    const codeOf = (path) => tab.call('file_upload', { ref, paths: [path] }).catch(({ code }) => code);
    for (const path of [
      `${allowed}-private.txt`,
      `${allowed}/../out-private.txt`,
      join(allowed, 'link.txt'),
      'résumé.txt',
    ]) {
      expect(await codeOf(path)).toBe('forbidden');
    }
    expect(await codeOf(allowed)).toBe('invalid_input');
    expect(await codeOf(join(allowed, 'absent'))).toBe('not_found');
    expect(await codeOf(join(allowed, 'large.bin'))).toBe('too_large');
    await service.cli('tabs', 'uploads', 'add', service.dataDir);
    expect(await codeOf(service.paths.serviceRecord)).toBe('forbidden');
  });

  test('reach a file chooser and a drop zone, as do screenshots and recordings', async () => {
    const tab = await openTab(agent, at('jobs.test', '/files'));
    await tab.call('gif_creator', { action: 'start_recording' });
    const [ref] = /ref_\d+/.exec(await tab.click('button "Attach"'));
    await tab.call('file_upload', { ref, files: [{ name: 'a.csv', data: btoa('x,y') }] });
    await tab.call('wait_for', { text: 'a.csv text/csv x,y' });
    const [, imageId] = /imageId: (\S+)/.exec(await tab.act('screenshot', { scale: 0.5 }));
    await tab.call('upload_image', { imageId, ref: await tab.ref('clickable "Drop here"') });
    await tab.call('wait_for', { text: 'screenshot.jpg image/jpeg' });
    expect(await tab.call('gif_creator', { action: 'stop_recording' })).toBe('Frames held: 2.');
    await tab.call('gif_creator', { action: 'export', filename: 'demo', coordinate: [30, 38] });
    await tab.call('wait_for', { text: 'demo.gif image/gif GIF89a' });
  });
});

test('a batch checks every step first, and stops at the first error', async () => {
  const tab = await openTab(agent, at('jobs.test', '/apply'));
  const ref = await tab.ref('textbox "Name"');
  const fill = (value, ref) => ({ name: 'form_input', input: { tabId: tab.tabId, ref, value } });
  await expect(agent.call('browser_batch', { actions: [fill('A', ref), fill('B')] })).rejects.toThrow(
    'Nothing has run',
  );
  expect(await tab.read()).not.toContain('value="A"');
  const actions = [fill('A', ref), fill('B', 'ref_999'), fill('C', ref)];
  await expect(agent.call('browser_batch', { actions })).rejects.toThrow('Step 2 (form_input) failed');
  expect(await tab.read()).toContain('value="A"');
});
