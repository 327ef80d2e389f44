import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { connectAgent } from '../../../../../test/support/agent.ts';
import { accessibilityFaults, launchChromium } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { createHermes } from '../../../../../test/support/hermes.ts';
import { addAuthenticator, newDevice } from '../../../../../test/support/passkeys.ts';
import { atFileEnd, guestOf, startService, tempFolder } from '../../../../../test/support/service.ts';
import { addWeather, launchOf } from '../../../hermes/test/weather.ts';

const home = tempFolder();
const [service, browser] = await Promise.all([startService({ env: { HOME: home } }), launchChromium()]);
atFileEnd(() => browser.close());
const { page, dialog, open, press, sees, fill, copy, checkScreen } = await enterConsole(browser, service);
const agent = await connectAgent(service);

const ONLY_INTERNET = 'A guest’s run can reach the public internet, and nothing else of yours.';
const source = readFileSync(join(import.meta.dirname, '../../../links/test/console/notes-server.js'), 'utf8');
const rowOf = (name) => page.locator('.server').filter({ has: page.getByText(name, { exact: true }) });
const buttons = (name, within = page) => within.getByRole('button', { name }).count();
const allowancesOf = async (name) => (await service.owner('GET', `/servers/${name}`)).allowances;
const allow = (name, change) => service.owner('POST', `/servers/${name}/allowances`, change);
const share = (toolId) => service.share(toolId, { localOnly: true });

function fileAt(path, text = 'Buy milk') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** `prelude` is code that the server runs as it starts. */
function commandOf({ prelude = '', args = [] } = {}) {
  return [process.execPath, fileAt(join(tempFolder(), 'server.mjs'), `${prelude}\n${source}`), ...args];
}

const connect = (name, options) => service.connect(name, ...commandOf(options));

async function pressShare(toolId) {
  await open('tools');
  await page.getByRole('searchbox').fill(toolId);
  await sees(/^1 tool$/);
  await page.getByRole('button', { name: /^Share / }).click();
}

async function readAsGuest(link, note) {
  const guest = guestOf(link.localUrl);
  await expect.poll(() => guest.api('GET', '/link')).toMatchObject({ status: 'active', toolAvailable: true });
  return JSON.stringify(await guest.run({ note }));
}

test('sharing says what a run can reach, before and after the link is made, and counts a long list', async () => {
  const folder = dirname(fileAt(join(home, 'notes/a')));
  await connect('plain', { args: [folder] });
  const sentence = `A guest’s run can change ${folder} and reach the public internet, and nothing else of yours.`;
  await pressShare('plain/take');
  await sees(sentence, dialog);
  await checkScreen();
  await press('Share anyway', dialog);
  await sees('Your link is ready');
  await sees(sentence, dialog);
  await dialog.getByRole('link', { name: 'Manage' }).click();
  await sees(sentence, page.getByRole('region', { name: 'Guests’ access' }));

  const read = ['a', 'b', '<b>c\u202E'].map((name) => fileAt(join(home, 'more', name)));
  await allow('plain', { add: { read }, network: 'none' });
  await sees(`A guest’s run can read 3 files or folders and change ${folder}, and nothing else of yours.`);
  await page.getByText('Show which').click();
  await sees('/more/<b>cU+202E');
  await checkScreen();
});

test('the editor follows the rules as they are typed, and the server as it changes', async () => {
  await connect('edited');
  const folder = dirname(fileAt(join(home, 'letters/a')));
  await open('tools', 'share', 'edited/open');
  await sees(ONLY_INTERNET);
  await page.locator('.input-row select').selectOption('folder');
  const box = page.locator('.input-settings').getByRole('textbox');
  await box.fill(folder);
  await sees(`can read ${folder} and reach the public internet`);
  await allow('edited', { network: 'listed', add: { hosts: ['notes.example'] } });
  await sees(`can read ${folder} and reach notes.example,`);

  await box.fill(home);
  await sees('your whole home folder');
  await checkScreen();
  await fill('Folder that guests’ runs may read', '~/letters');
  await page.keyboard.press('Enter');
  await page.getByText('your whole home folder').waitFor({ state: 'detached' });
  expect(await service.owner('GET', '/links')).not.toContainEqual(expect.objectContaining({ toolId: 'edited/open' }));
});

test('state is carried over or left out, path by path, from the dialog of the fresh link', async () => {
  const [kept, left] = ['.notes-kept', '.notes-left'].map((name) => dirname(fileAt(join(home, name, 'a'))));
  const prelude = `import { homedir } from 'node:os'; import { join } from 'node:path';
    const places = [join(homedir(), '.notes-kept'), join(homedir(), '.notes-left')];`;
  await connect('stateful', { prelude });
  await pressShare('stateful/read');
  await sees('Your link is made, but does not work yet');
  await checkScreen();
  await press(`Carry over: ${kept}`, dialog);
  await dialog.getByRole('button', { name: `Carry over: ${kept}` }).waitFor({ state: 'detached' });
  await press(`Leave out: ${left}`, dialog);
  await sees(`can change ${kept} and reach`, dialog);
  await sees('Your link is ready');
  expect(await allowancesOf('stateful')).toMatchObject({ write: [kept], hide: [left] });
});

test("a held link's page asks for a folder in place of the home, and only hides credentials", async () => {
  const keys = dirname(fileAt(join(home, '.ssh/id_made_up')));
  const note = fileAt(join(home, 'public/a'));
  await connect('homely', { args: [home] });
  const link = await share('homely/read');
  await open('links', link.id);
  await press('Allow');
  await page.locator('.setting-error').waitFor();
  await fill('Folder that guests’ runs may read', '~/absent');
  await press('Allow');
  await sees(`There is no ${home}/absent`);
  await checkScreen();
  await fill('Folder that guests’ runs may read', '~/public');
  await press('Allow');
  await sees(`can read ${dirname(note)} and`);
  expect(await readAsGuest(link, note)).toContain('Buy milk');

  await connect('keyed', { args: [keys] });
  await open('links', (await share('keyed/read')).id);
  await sees('a folder that holds credentials');
  expect(await page.locator('.confinement-notice').getByRole('button').allInnerTexts()).toEqual(['Leave out']);
  await checkScreen();
  await press(`Leave out: ${keys}`);
  await sees(ONLY_INTERNET);
});

test('a server that cannot be confined is shared only after a confirmed step', async () => {
  // Only the words of its launch say so. No engine is run.
  await connect('boxed', { args: ['docker', 'run'] });
  await open('servers');
  await sees('None: cannot be confined', rowOf('boxed'));
  await pressShare('boxed/read');
  await sees('started through a container engine', dialog);
  await press('Mark as unconfined…', dialog);
  await checkScreen();
  await press('Cancel', dialog);
  expect(await allowancesOf('boxed')).toMatchObject({ unconfined: false });
  await press('Mark as unconfined…', dialog);
  await press('Mark as unconfined', dialog);
  await sees('Your link is ready');
  await sees('A guest’s run is not confined', dialog);

  await dialog.getByRole('link', { name: 'Manage' }).click();
  await allow('boxed', { unconfined: false });
  await press('Mark as unconfined…');
  await press('Mark as unconfined', dialog);
  await sees('A guest’s run is not confined');
});

test('a server that fails confined says so beside the fresh link, and one click allows what it needs', async () => {
  const needed = fileAt(join(home, 'elsewhere/words'));
  await connect('needy', { prelude: `readFileSync(atob('${btoa(needed)}'));` });
  await pressShare('needy/read');
  await sees('The server failed when it ran confined', dialog);
  await sees(`Reading ${needed} · as it started`, dialog);
  await checkScreen();
  await dialog.getByRole('link', { name: 'Manage' }).click();
  await page.getByRole('heading', { name: 'Guests’ access' }).waitFor();
  await sees('The server failed when it ran confined');
  await checkScreen();
  await press(`Allow: ${needed}`);
  await sees(`can read ${needed} and`);
  await page.locator('.confinement-notice').first().waitFor({ state: 'detached' });
  await expect.poll(() => service.owner('GET', '/servers/needy')).toMatchObject({ state: 'ready' });
});

test("what a guest's run was kept from is offered only after the owner's trial, and a credential never", async () => {
  const [note, key] = [fileAt(join(home, 'diary/a')), fileAt(join(home, '.aws/credentials'))];
  await connect('tried');
  const link = await share('tried/read');
  await open('links', link.id);
  expect(await copy('Copy link', page)).toBe(link.localUrl);
  expect(await readAsGuest(link, note)).not.toContain('Buy milk');
  await sees(`Reading ${note} · in a run`);
  await sees('A guest can choose what gets blocked');
  expect(await buttons(/^Allow/)).toBe(0);

  for (const path of [key, note]) {
    const [trial] = await Promise.all([page.context().waitForEvent('page'), press('Try it yourself')]);
    await fill('Note', path, trial);
    await press('Run', trial);
    await sees(`Reading ${path} · in your trial`);
    await trial.close();
  }
  await sees('No click allows credentials');
  expect(await buttons(/^Allow/)).toBe(1);
  expect(await service.owner('GET', `/links/${link.id}`)).toMatchObject({ runsUsed: 3 });
  await checkScreen();

  await open('servers');
  await sees(`Reading ${key} · in your trial`, rowOf('tried'));
  await checkScreen();
  await press(`Allow: ${note}`);
  await rowOf('tried').getByText(`Reading ${note}`).waitFor({ state: 'detached' });
  await sees(`Reading ${key} · in your trial`, rowOf('tried'));
  expect(await readAsGuest(link, note)).toContain('Buy milk');
});

test('the form of allowances saves only what was changed in it', async () => {
  await connect('formed');
  const [first, second, third] = ['one', 'two', 'three'].map((name) => fileAt(join(home, name)));
  await allow('formed', { add: { read: [first, second] } });
  await open('servers');
  await sees('Confined', rowOf('formed'));
  await press('Guests’ access: formed');
  await sees((await service.owner('GET', '/servers/formed')).privateFolder, dialog);
  await sees('it restarts', dialog);
  await checkScreen();

  await allow('formed', { remove: { read: [first] }, network: 'none', unconfined: true });
  await rowOf('formed').getByText('Unconfined', { exact: true }).waitFor();
  await fill('May change', `${second}\n\n ${third} `, dialog);
  await press('Save', dialog);
  await sees(/is in two lists/, dialog);
  await fill('May read', first, dialog);
  await dialog.getByLabel('Network').selectOption('listed');
  await press('Save', dialog);
  await sees('No network', dialog.getByRole('alert'));
  expect(await allowancesOf('formed')).toMatchObject({ write: [], network: 'none' });
  await press('Save', dialog);
  await dialog.waitFor({ state: 'detached' });
  const saved = { read: [], write: [third, second], network: 'listed', unconfined: true };
  expect(await allowancesOf('formed')).toMatchObject(saved);

  await allow('formed', { unconfined: false });
  await open('servers');
  await press('Guests’ access: formed');
  await dialog.getByLabel('Run unconfined').check();
  await press('Save', dialog);
  await sees('Let guests use formed unconfined?');
  await press('Cancel', dialog);
  expect(await allowancesOf('formed')).toMatchObject({ unconfined: false });
  await press('Save', dialog);
  await press('Mark as unconfined', dialog);
  await dialog.waitFor({ state: 'detached' });
  expect(await allowancesOf('formed')).toMatchObject(saved);
});

test("Hermes's servers are listed, and the confirmation of a plugin's tool leads with where it runs", async () => {
  const hermes = await createHermes({ service, config: { mcp_servers: { notes: launchOf(commandOf()) } } });
  const sharelet = { mcp_allowlist: ['notes'], native_tool_allowlist: [addWeather(hermes.home)] };
  hermes.configure({ plugins: { enabled: ['weather', 'sharelet'], entries: { sharelet } } });
  const session = await hermes.open();
  await session.call('sharelet_status');
  await open('servers');
  await sees('Confined', rowOf('hermes:notes'));
  expect(await buttons(/^Remove/, rowOf('hermes:notes'))).toBe(0);
  await press('Guests’ access: hermes:notes');
  await dialog.getByLabel('Network').selectOption('none');
  await press('Save', dialog);
  await expect.poll(() => allowancesOf('hermes:notes')).toMatchObject({ network: 'none' });

  await pressShare('wx_global');
  await dialog.getByRole('heading', { name: 'Share a tool that runs inside Hermes, unconfined?' }).waitFor();
  expect(await dialog.locator('p').first().innerText()).toMatch(/^This tool runs inside Hermes and is not confined/);
  await checkScreen();
  await session.stop();
});

test("an agent's request, the signing page and the ledger say what is allowed, in the reader's language", async () => {
  const note = fileAt(join(home, 'signed/a'));
  await connect('signed');
  await allow('signed', { add: { hide: [note] } });
  await addAuthenticator(page);
  await open('settings');
  await press('Add a passkey');
  await fill('Name', 'Laptop', dialog);
  await press('Make the passkey');
  await press('I have kept it');

  const german = await newDevice(browser, { locale: 'de' });
  async function visitSigningPage(path, body) {
    const refusal = await service.owner('POST', path, body).catch((error) => error);
    await german.visit(refusal.details.data.url);
  }
  await visitSigningPage('/servers/signed/allowances', { remove: { hide: [note] }, unconfined: true });
  await german.sees('Ändern, was Ausführungen von Gästen');
  expect(await german.page.locator('.entries dt, .entries dd').allInnerTexts()).toEqual([
    'Ausführungen von Gästen',
    expect.stringMatching(/^Nicht abgeschottet/),
    'Nicht mehr verborgen',
    note,
  ]);
  expect(await accessibilityFaults(german.page)).toEqual([]);

  await open('servers');
  await press('Guests’ access: signed');
  await fill('Hidden', '', dialog);
  await fill('May read', note, dialog);
  await press('Save', dialog);
  await dialog.waitFor({ state: 'detached' });
  await open('ledger');
  for (const [event, label] of [
    ['permissions set', 'No longer hidden'],
    ['restricted', 'Hidden'],
  ]) {
    const entry = page.locator('.ledger-entry').filter({ hasText: `Server: ${event} signed` });
    await entry.locator('summary').click();
    await entry.getByText(label, { exact: true }).waitFor();
    await sees(note, entry);
  }
  await checkScreen();

  await agent.call('sharelet_create_share', { tool_id: 'signed/read', title: 'Notes' });
  await open('approvals');
  await sees(`A guest’s run can read ${note} and reach the public internet`, page.getByRole('article'));
  await checkScreen();
  const [{ id, digest }] = await service.owner('GET', '/approvals');
  await visitSigningPage(`/approvals/${id}/approve`, { digest });
  await german.sees(`kann ${note} lesen und das öffentliche Internet erreichen`);
});
