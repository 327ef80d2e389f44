import { formModel } from './model.ts';

/**
 * Enters `value` through a form's controls. The steps run inside the page, as thousands of round trips would take
 * minutes. The form's model is asked only which entry of a "kind" menu suits each part of the value.
 * A file control gets the text as a file. Returns the pointers of those.
 */
export function fillForm(page, schema, value) {
  const { fields } = formModel(schema, { json: value });
  const kinds = Object.fromEntries([...fields].map(([pointer, field]) => [pointer, field.variant.value]));
  return page.evaluate(fillInPage, JSON.stringify({ value, kinds }));
}

async function fillInPage(plan) {
  const { value, kinds } = JSON.parse(plan);
  const uploaded = [];
  const all = (field, selector) => [...field.querySelectorAll(`:scope > ${selector}`)];
  const parts = (field, selector) => all(field, `.field-body > .parts > ${selector}`);
  const tools = (field, selector) => all(field, `.field-head > .field-tools > ${selector}`);
  const below = (pointer, key) => `${pointer}/${`${key}`.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  const shownAs = (each) => ({ true: 'Yes', false: 'No', '""': '(empty)' })[JSON.stringify(each)] ?? `${each}`;
  const names = (text, each) => text === shownAs(each) || text === `Level ${each}`;
  const rendered = () => scheduler.yield();

  function press(button) {
    button?.click();
    return rendered();
  }

  function assign(box, property, to) {
    box[property] = to;
    box.dispatchEvent(new Event('input', { bubbles: true }));
    return rendered();
  }

  function type(box, text) {
    if (/date|time/.test(box.type)) return assign(box, 'value', text.replace(/:00Z$/, ''));
    box.focus();
    box.select();
    if (document.activeElement !== box) throw new Error('A box cannot take the focus.');
    document.execCommand(text ? 'insertText' : 'delete', false, text);
    return rendered();
  }

  async function upload(field, text) {
    while (!field.querySelector('[type=file]')) await new Promise(requestAnimationFrame);
    const { items, files } = new DataTransfer();
    items.add(new File([text], 'file.txt'));
    Object.assign(field.querySelector('[type=file]'), { files }).dispatchEvent(new Event('change'));
    await rendered();
  }

  function send(field, wording) {
    return press(tools(field, '[aria-pressed=false]').find((button) => wording.test(button.textContent)));
  }

  async function clear(field) {
    for (const box of field.querySelectorAll('.field-body > :is(textarea, input)')) if (box.value) await type(box, '');
    for (const menu of field.querySelectorAll('.field-body > select')) await assign(menu, 'selectedIndex', 0);
  }

  async function fillGroup(field, members, pointer) {
    await press(parts(field, '.more[aria-expanded=false]')[0]);
    for (const [key, member] of Object.entries(members)) {
      const at = below(pointer, key);
      const own = parts(field, '.field').find((each) => each.dataset.field === key);
      if (own) await fill(own, member, at);
      else if (parts(field, '.add')[0]) {
        await press(parts(field, '.add')[0]);
        const [name, entry] = all(parts(field, '.entry').at(-1), '.parts > .field');
        await fill(name, key);
        await fill(entry, member, at);
      }
    }
  }

  async function fillList(field, items, pointer) {
    const places = parts(field, '.field');
    const rows = () => parts(field, '.item > .field');
    while (rows().length > items.length) await press(parts(field, '.item > .remove').at(-1));
    for (const [index, item] of items.entries()) {
      if (![...places, ...rows()][index]) await press(parts(field, '.add')[0]);
      await fill([...places, ...rows()][index], item, below(pointer, index));
    }
  }

  async function fill(field, wanted, pointer) {
    await press(all(field, '.field-head > .fold[aria-expanded=false]')[0]);
    if (wanted === null) return clear(field).then(() => send(field, /no value/));
    const [menu] = tools(field, 'select');
    if (menu && menu.value !== `${kinds[pointer]}`) await assign(menu, 'value', kinds[pointer]);
    const [box] = all(field, ':is(.field-head, .field-body) > [data-entry]');
    const is = (kind) => field.classList.contains(kind);
    if (is('json')) await type(box, JSON.stringify(wanted));
    else if (is('text') || is('number')) await type(box, `${wanted}`);
    else if (is('files')) await upload(field, wanted).then(() => uploaded.push(pointer));
    else if (is('list')) await fillList(field, wanted, pointer);
    else if (is('ticks')) {
      for (const ticked of field.querySelectorAll('input:checked')) await press(ticked);
      const labels = [...field.querySelectorAll('.tick')];
      for (const item of wanted) await press(labels.find((label) => names(label.textContent, item)));
    } else if (!is('choice')) await fillGroup(field, wanted, pointer);
    else if (box.type === 'checkbox') await press(box.checked === wanted ? undefined : box);
    else {
      const index = [...box.options].findIndex((option, at) => at > 0 && names(option.textContent, wanted));
      await assign(box, 'selectedIndex', index);
    }
    await send(field, /empty|as it is/);
  }

  await fill(document.querySelector('.form-fields > .field'), value, '');
  return uploaded;
}
