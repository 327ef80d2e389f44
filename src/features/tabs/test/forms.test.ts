import { expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { startSites } from './extension.ts';
import { openTab, startLending } from './tab-driver.ts';

const { service, agent } = await startLending();
const { at } = await startSites({
  '/': `<main><label><input type=checkbox style="position: absolute; clip: rect(0, 0, 0, 0)"> Styled</label>
    <input type=checkbox aria-label=Locked onclick="return false"><button aria-disabled=true>Soft</button>
    <input type=color aria-label=Colour><input type=range aria-label=Volume step=5><input aria-label=Line>
    <input type=tel aria-label=Pin style="-webkit-text-security: disc" value=482913>
    <table><tr><th>Debit<th>Credit<tr><td><td>5</table>
    <form><input type=email aria-label=Email value=bad><button>Send</button></form>
    <div style="position: relative; width: 300px"><a href=#card style="display: block; height: 100px">Card</a>
    <button style="position: absolute; left: 130px; top: 35px; height: 30px">Like</button></div>
    </main><div role=dialog aria-modal=true>Are you sure?</div>`,
  '/busy': `<button onclick="Object.assign(document.createElement('input'), { type: 'file' }).click()">Attach</button>
    <script>const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => { for (const end = Date.now() + 8; Date.now() < end; ); port2.postMessage(0) };
    port2.postMessage(0)</script>`,
  '/login': '<form action=/><input name=w type=password aria-label=Word><button>Go</button></form>',
});
const tab = await openTab(agent, at('a.test'));

test('reads keep columns, hide a dotted PIN and include a dialog outside the main part', async () => {
  const outline = await tab.read();
  expect(outline).toContain('row "| 5"');
  expect(outline).not.toContain('482913');
  expect(await tab.text()).toContain('Are you sure?');
});

test('a click reaches a styled checkbox and a card, and not what is disabled', async () => {
  await tab.click('checkbox "Styled"');
  expect(await tab.read()).toMatch(/"Styled" \S+ checked/);
  expect(await tab.click('link "Card"')).toContain('#card');
  await expect(tab.click('button "Soft"')).rejects.toThrow('disabled');
});

test('a read says why the browser did not send a form', async () => {
  await tab.click('button "Send"');
  expect(await tab.read()).toMatch(/value="bad" invalid=".*@/);
});

test.each([
  ['checkbox "Locked"', true, 'cancelled the click'],
  ['textbox "Colour"', 'nonsense', '#ff8800'],
  ['slider "Volume"', 33, 'steps of 5'],
  ['textbox "Line"', 'a\nb', 'one line'],
  ['textbox "Line"', '{{secret:SHOP}}', 'letter by letter'],
])('%s refuses %j', async (start, value, message) => {
  await expect(tab.fill(start, value)).rejects.toThrow(message);
});

test('a script can return an object with a member called item', async () => {
  const plain = await openTab(agent, at('a.test', '/login'));
  expect(await plain.script('[{ item: "Tea" }]')).toBe('[{"item":"Tea"}]');
});

test('a path is not taken for a host', async () => {
  await expect(tab.call('navigate', { url: '/cart' })).rejects.toThrow('only a part');
});

if (hasFeatures('secrets'))
  test('a short password that a form puts in the address is masked there', async () => {
    await setSecret(service, 'SHOP', 'p@ss 1', { hosts: [new URL(at('localhost')).host] });
    const login = await openTab(agent, at('localhost', '/login'));
    await login.call('form_input', { ref: await login.ref('textbox "Word"'), secret: 'SHOP' });
    expect(await login.click('button "Go"')).toContain('?w•••');
    expect(JSON.stringify([await login.call('read_network_requests'), await agent.call('tabs_context')])).not.toContain(
      'p%40ss',
    );
  });

test("a busy page's request for a file goes to the agent", async () => {
  const busy = await openTab(agent, at('busy.test', '/busy'));
  expect(await busy.click('button "Attach"')).toContain('asks for a file');
  expect(await busy.act('key', { text: 'Enter' })).toContain('asks for a file');
  await busy.call('tabs_close');
});
