import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import mime from 'mime/lite';
import { build } from 'vite';
import { describe, expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { root } from '../../../../test/support/service.ts';
import { startSites } from './extension.ts';
import { openTab, startLending } from './tab-driver.ts';

const [{ output }] = await build({
  ...{ configFile: false, logLevel: 'silent' },
  build: {
    ...{ write: false, minify: false },
    lib: { entry: join(root, 'node_modules/codemirror/dist/index.js'), formats: ['iife'], name: 'CM' },
  },
});

/** Each page has an editor that holds "old", and `text()`, which asks the editor itself. */
const page = (body) => `<div id=box style="height: 200px"></div>${body}`;
const monaco = (options) =>
  page(`<script src=/monaco-editor/min/vs/loader.js></script><script>
    require.config({ paths: { vs: '/monaco-editor/min/vs' } });
    require(['vs/editor/editor.main'], () => {
      const editor = monaco.editor.create(box, { value: 'old', language: 'python', ${options} });
      text = () => editor.getValue();
    })</script>`);
const editors = {
  Monaco: monaco(''),
  'Monaco on a textarea': monaco('editContext: false'),
  'CodeMirror 5': page(`<link rel=stylesheet href=/codemirror5/lib/codemirror.css>
    <script src=/codemirror5/lib/codemirror.js></script><script src=/codemirror5/mode/python/python.js></script>
    <script src=/codemirror5/addon/edit/closebrackets.js></script><script>
    const editor = CodeMirror(box, { value: 'old', mode: 'python', autoCloseBrackets: true });
    text = () => editor.getValue()</script>`),
  'CodeMirror 6': page(`<script src=/cm6.js></script><script>
    const editor = new CM.EditorView({ doc: 'old', extensions: CM.basicSetup, parent: box });
    text = () => editor.state.doc.toString()</script>`),
  Ace: page(`<script src=/ace-builds/src-min/ace.js></script><script>
    const editor = ace.edit(box, { value: 'old', mode: 'ace/mode/python' });
    text = () => editor.getValue()</script>`),
};
const pathOf = (name) => `/${name.replaceAll(' ', '-')}`;

const pages = {
  ...Object.fromEntries(Object.entries(editors).map(([name, html]) => [pathOf(name), html])),
  '/amount': `<input id=box aria-label=Amount> old<script src=/autonumeric/dist/autoNumeric.min.js></script>
    <script>const amount = new AutoNumeric(box, 7, { currencySymbol: '$' }); text = () => (box.blur(), amount.getNumber())</script>`,
  '/locked': monaco('readOnly: true'),
  '/fields': `<input aria-label=Phone oninput="value = value.replace(/(\\d{3})(\\d+)/, '($1) $2')">
    <input aria-label=Digits oninput="value = value.replace(/\\D/g, '')">
    <input aria-label=Late value=kept oninput="queueMicrotask(() => { value = 'kept' })">
    <input aria-label=Short maxlength=3>
    <input aria-label=Word type=password oninput="value = value.slice(0, 9)">
    <select aria-label=Size onchange="selectedIndex = 0"><option>Small<option>Large</select>
    <div role=checkbox aria-checked=false aria-label=Stuck tabindex=0></div>
    <div contenteditable aria-label=Fixed oninput="textContent = 'as before'">as before</div>
    <input aria-label=Cents oninput="value = (value.replace(/\\D/g, '') / 100).toFixed(2)">
    <input aria-label=Price oninput="value = Number(value).toLocaleString('de', { style: 'currency', currency: 'EUR' })">
    <input aria-label=Colour type=color><input aria-label=When type=datetime-local>
    <textarea aria-label=Brief maxlength=8></textarea>
    <div contenteditable aria-label=Notes></div>`,
  // As Trix does, it moves the caret into a new line only when it next draws.
  '/late': `<div id=box contenteditable aria-label=Story style="white-space: pre">old</div><script>
    box.addEventListener('beforeinput', (event) => {
      if (event.inputType !== 'insertParagraph') return;
      event.preventDefault();
      requestAnimationFrame(() => document.execCommand('insertLineBreak'));
    });
    text = () => box.innerText</script>`,
  // As CKEditor and Lexical do, it takes each edit from `beforeinput`, and undoes any other change.
  '/model': `<div id=box contenteditable aria-label=Story>old</div><script>
    let model = 'old';
    const draw = () => { if (box.textContent !== model) box.textContent = model };
    new MutationObserver(draw).observe(box, { subtree: true, childList: true, characterData: true });
    box.addEventListener('beforeinput', (event) => {
      event.preventDefault();
      model = model.replace(String(getSelection()), event.data ?? '');
      draw();
    });
    text = () => model</script>`,
};

function script({ request, response }) {
  const path = request.url.split('?')[0];
  const body = path === '/cm6.js' ? output[0].code : readFileSync(join(root, 'node_modules', path));
  response.writeHead(200, { 'content-type': `${mime.getType(path)}; charset=utf-8` }).end(body);
}

const { service, browser, agent } = await startLending();
const { at } = await startSites(
  new Proxy(pages, { get: (own, path) => (/\.(js|css|ttf)$/.test(path) ? script : own[path]) }),
);

async function openEditor(path) {
  const tab = await openTab(agent, at('code.test', path));
  await tab.call('wait_for', { text: 'old', timeout: 50 });
  const shown = browser.context.pages().find((each) => each.url().endsWith(path));
  return { tab, ref: await tab.ref('textbox'), text: () => shown.evaluate('text()') };
}

const code = `def f(a, b=[1, {"k": '('}]):\n    if a:\n\t\treturn "é\\n"  \n\n    return (b\n${'# more\n'.repeat(80)}`;

test.each(Object.keys(editors))('%s takes text verbatim, filled or typed', async (name) => {
  const { tab, ref, text } = await openEditor(pathOf(name));
  expect(await tab.call('form_input', { ref, value: code })).toBe('Done.');
  expect(await text()).toBe(code);
  expect(await tab.call('form_input', { ref, value: '' })).toBe('Done.');
  expect(await text()).toBe('');
  await tab.call('form_input', { ref, value: 'ab' });
  await tab.act('key', { text: 'ArrowLeft' });
  for (const typed of ['if (x) {\n  y["', '\tz']) expect(await tab.act('type', { text: typed })).toBe('Done.');
  expect(await text()).toBe('aif (x) {\n  y["\tzb');
  await tab.call('tabs_close');
});

test("an amount's widget takes the number, and still has it once it is left", async () => {
  const { tab, ref, text } = await openEditor('/amount');
  expect(await tab.call('form_input', { ref, value: -1234.5 })).toContain('It holds "-$1,234.50"');
  expect(await text()).toBe(-1234.5);
  await tab.call('tabs_close');
});

test('an editor that is read-only says that it kept its text', async () => {
  const { tab, ref } = await openEditor('/locked');
  await expect(tab.call('form_input', { ref, value: 'new' })).rejects.toThrow('It holds "old"');
  await expect(tab.act('type', { ref, text: 'new' })).rejects.toThrow('did not take the text');
  await tab.call('tabs_close');
});

test('a rich text editor with a model of its own is filled and cleared', async () => {
  const { tab, ref, text } = await openEditor('/model');
  for (const value of ['new <b>words</b>', '']) {
    expect(await tab.call('form_input', { ref, value })).toBe('Done.');
    expect(await text()).toBe(value);
  }
  await tab.call('tabs_close');
});

test('typing waits for a rich text editor to draw each new line', async () => {
  const { tab, ref, text } = await openEditor('/late');
  expect(await tab.act('type', { ref, text: 'one\ntwo\nthree\n' })).toBe('Done.');
  await expect.poll(text).toBe('one\ntwo\nthree\nold');
  await tab.call('tabs_close');
});

describe('a value is read back', async () => {
  const tab = await openTab(agent, at('localhost', '/fields'));

  test.each([
    ['textbox "Digits"', 'a1b2', 'It holds "12"'],
    ['textbox "Digits"', 12.5, 'It holds "125"'],
    ['textbox "Digits"', -5, 'It holds "5"'],
    ['textbox "Cents"', 1250, 'It holds "12.50"'],
    ['textbox "Late"', 'new', 'It holds "kept"'],
    ['select "Size"', 'Large', 'It shows ["Small"]'],
    ['checkbox "Stuck"', true, 'still false'],
    ['textbox "Fixed"', 'new', 'It holds "as before"'],
  ])('and %s, which does not keep %j, is an error', async (start, value, message) => {
    await expect(tab.fill(start, value)).rejects.toThrow(message);
  });

  test('and a format of the page is reported', async () => {
    expect(await tab.fill('textbox "Phone"', '5551234')).toContain('The page changed the value. It holds "(555) 1234"');
    expect(await tab.fill('textbox "Price"', -1234.5)).toContain('The page changed the value. It holds "-1.234,50');
    expect(await tab.fill('textbox "Colour"', 'red')).toBe('Done.');
    expect(await tab.fill('textbox "When"', '2030-12-31 10:00')).toBe('Done.');
    expect(await tab.fill('textbox "Notes"', 'two  words\n\nand more')).toBe('Done.');
  });

  test('after typing too', async () => {
    expect(await tab.act('type', { ref: await tab.ref('textbox "Short"'), text: 'abcde' })).toContain('It holds "abc"');
    const brief = await tab.ref('textbox "Brief"');
    expect(await tab.act('type', { ref: brief, text: 'one\ntwo' })).toBe('Done.');
    expect(await tab.act('type', { ref: brief, text: '\nthree' })).toContain('does not hold the text as typed');
  });

  if (hasFeatures('secrets'))
    test('without a word of a secret', async () => {
      await setSecret(service, 'SHOP', 'Xk9-mP2-vL7q', { hosts: [new URL(at('localhost')).host] });
      await expect(tab.call('form_input', { ref: await tab.ref('textbox "Word"'), secret: 'SHOP' })).rejects.toThrow(
        /^[^X]*The password field did not take the value as given\.[^X]*$/,
      );
    });
});
