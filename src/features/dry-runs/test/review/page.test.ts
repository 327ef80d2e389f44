import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchChromium } from '../../../../../test/support/browser.ts';
import { enterConsole } from '../../../../../test/support/console.ts';
import { atFileEnd, startService } from '../../../../../test/support/service.ts';
import { dryRunOf, GIT, projectOf, startCounter } from './project.ts';

const [service, browser] = await Promise.all([startService(), launchChromium()]);
atFileEnd(() => browser.close());
const { page, dialog, press, open, sees, fill, checkScreen } = await enterConsole(browser, service);

const numbered = Array.from({ length: 40 }, (_, line) => `export const n${line} = ${line};\n`).join('');
const picture = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="9"/>`;
const box = (name) => page.getByRole('checkbox', { name, exact: true });
const show = (path) => page.getByTitle(path, { exact: true }).click();
const shown = page.locator('.change');

async function review(files, script, prepare = '') {
  const project = projectOf(files);
  project.shell(prepare);
  const dryRun = await dryRunOf(service, project);
  await dryRun.run(script);
  await open('dry-runs', dryRun.id);
  await shown.waitFor();
  return { ...project, ...dryRun, has: (path) => existsSync(join(project.root, path)) };
}

test('starts a dry run from the list, and names a wrong folder', async () => {
  await open('dry-runs');
  await sees('No dry run yet');
  await checkScreen();
  const { root } = projectOf({});
  await fill('Folder', `${root}/missing`);
  await press('Start');
  await sees('missing', page.getByRole('alert'));
  await fill('Folder', ` ${root}/ `);
  await press('Start');
  await sees('No changes to review');
  await sees(/^Confined (overlay|copy)$/);
  await checkScreen();
  await press('Turn off');
  await sees('No dry run yet');
});

test('shows each kind of change, as text and never as markup', async () => {
  await review(
    { 'src/app.ts': numbered, 'old.txt': 'moved\n', 'logo.svg': picture(10), 'run.sh': 'true\n', 'gone.txt': 'x\n' },
    `printf 'const a = "<img src=x onerror=alert(1)> &amp;"; // \\342\\200\\256\\n' >> src/app.ts
    mv old.txt new.txt; rm gone.txt; chmod +x run.sh; ln -s ../elsewhere outside; echo '${picture(30)}' > logo.svg
    mkdir -p node_modules/left vendor/lib; echo 1 > node_modules/left/index.js; echo 1 > '<b>bold'
    cd vendor/lib; ${GIT} init -q --template=; echo 1 > lib.c`,
  );
  await show('src/app.ts');
  await shown.locator('ins [data-kind=keyword]').waitFor();
  expect(await shown.locator('ins').textContent()).toContain(
    'const a = "<img src=x onerror=alert(1)> &amp;"; // U+202E',
  );
  expect(await shown.locator('ins').getAttribute('data-after')).toBe('41');
  await checkScreen();

  await show('new.txt');
  await sees('Its name was: old.txt', shown);
  await show('run.sh');
  await sees('rwxr-xr-x 755', shown);
  await sees('It becomes executable.', shown);
  await show('outside');
  await sees('→ ../elsewhere', shown);
  await sees('The link points out of the folder.', shown);
  await show('vendor/lib/lib.c');
  await sees('In the nested repository: vendor/lib', shown);
  await show('<b>bold');
  await show('logo.svg');
  const widths = () => shown.locator('img').evaluateAll((images) => images.map((image) => image.naturalWidth));
  await expect.poll(widths).toEqual([10, 30]);

  expect(await box('node_modules/left/index.js').count()).toBe(0);
  await page.getByRole('button', { name: 'Generated and ignored' }).click();
  expect(await box('node_modules/left/index.js').isChecked()).toBe(false);

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 390, height: 844 });
  await show('src/app.ts');
  await checkScreen();
  await page.setViewportSize({ width: 1280, height: 800 });
});

test('a high risk is ticked only by itself, and needs a confirmation', async () => {
  const { has } = await review({}, 'mkdir app; echo KEY=1 > app/.env; echo hi > app/notes.txt');
  expect(await box('app/notes.txt').isChecked()).toBe(true);
  for (const group of ['app', 'app', 'Select all but high risks', 'Select all but high risks']) {
    await box(group).click();
    expect(await box('app/.env').isChecked()).toBe(false);
  }
  await box('app/.env').check();
  await press('Apply');
  await sees('Files of this name hold secrets.', dialog);
  await checkScreen();
  await press('Cancel');
  expect(has('app')).toBe(false);
  await press('Apply');
  await press('Apply', dialog);
  await sees('No changes to review');
  expect([has('app/.env'), has('app/notes.txt')]).toEqual([true, true]);
});

test('applies one hunk, and undoes it', async () => {
  const { read } = await review({ 'a.ts': numbered }, "sed -i 's/= 1;/= 100;/; s/= 38;/= 3800;/' a.ts");
  await box('Part 1 of 2').uncheck();
  await press('Apply');
  await sees('Applied 1 change.');
  expect(read('a.ts')).toBe(numbered.replace('= 38;', '= 3800;'));
  await press('Undo');
  await press('Undo', dialog);
  await sees('Restored 1 path.');
  expect(read('a.ts')).toBe(numbered);
});

test('work done after the page opened is not ticked', async () => {
  const { run, has } = await review({}, 'echo 1 > kept.txt; echo 1 > rewritten.txt');
  await run('echo 2 > rewritten.txt; echo 1 > late.txt');
  await sees('1 of 3 selected');
  expect(await page.getByText('Unseen').count()).toBe(2);
  await press('Apply');
  // The page asks first if it has not yet heard that the command ended.
  await dialog.or(page.getByText('Applied 1 change.')).first().waitFor();
  if (await dialog.isVisible()) await press('Apply', dialog);
  await sees('Applied 1 change.');
  expect(['kept.txt', 'rewritten.txt', 'late.txt'].filter(has)).toEqual(['kept.txt']);
});

test("merges the owner's edits, and leaves a conflict alone", async () => {
  const { write, read, id } = await review(
    { 'a.ts': numbered, 'b.txt': 'start\n' },
    'echo end >> a.ts; echo theirs > b.txt',
  );
  write('a.ts', `// mine\n${numbered}`);
  write('b.txt', 'mine\n');
  await open('dry-runs', id);
  await sees('Applying keeps both', shown);
  await show('b.txt');
  await sees('the two do not merge', shown);
  expect(await box('b.txt').isDisabled()).toBe(true);
  await press('Apply');
  await sees('Merged with your own edits: 1.');
  expect([read('a.ts'), read('b.txt')]).toEqual([`// mine\n${numbered}end\n`, 'mine\n']);
});

test('commits are one item, which shows its hooks', async () => {
  const { shell } = await review(
    { 'a.txt': '1\n' },
    `echo 2 > a.txt; ${GIT} commit -qam second; mkdir .git/hooks; echo 'echo hooked' > .git/hooks/pre-push`,
    `${GIT} init -q --template=; git add .; ${GIT} commit -qm first`,
  );
  await sees('Git runs hooks', shown);
  expect(await box('.git').isChecked()).toBe(false);
  await sees('echo hooked', shown);
  await box('.git').check();
  await press('Apply');
  await press('Apply', dialog);
  await sees('Applied 2 changes.');
  expect(shell('git log --format=%s; git status --short')).toBe('second\nfirst\n');
});

test('verifies only an approved command, and a verdict goes stale', async () => {
  const { run } = await review({ '.ghost-run-test': 'grep good state\n' }, 'echo bad > state');
  await sees('Not verified yet');
  await press('Verify');
  await sees('grep good state', dialog);
  await dialog.getByRole('checkbox').check();
  await press('Run', dialog);
  await sees('Failed with exit code 1');
  await run('echo good > state');
  await sees('Changed since it was verified');
  await press('Verify');
  await sees('Passed');
  await checkScreen();
});

test('lists a blocked host, which the owner can allow and remove', async () => {
  const { host, visits } = await startCounter();
  const { status } = await review({}, `echo 1 > a; curl -s --noproxy '' http://${host}/ || true`);
  expect(visits).toEqual([]);
  await page.getByText('blocked attempt').click();
  await page.getByRole('button', { name: `Allow: ${host}` }).click();
  await press('Allow', dialog);
  await page.getByRole('button', { name: `Remove: ${host}` }).waitFor();
  expect((await status()).allowed.hosts).toEqual([host]);
  await checkScreen();
  await page.getByRole('button', { name: `Remove: ${host}` }).click();
  await expect.poll(async () => (await status()).allowed.hosts).toEqual([]);
});

test('turning off asks about the changes, and discarding leaves the folder as it was', async () => {
  const { has } = await review({}, 'echo 1 > a');
  await press('Turn off');
  await press('Keep them');
  await sees('Off, changes kept');
  await press('Turn on');
  await sees(/^On$/);
  await press('Discard all');
  await press('Discard all', dialog);
  await sees('No changes to review');
  expect(has('a')).toBe(false);
});

test('a change over an earlier edit is ticked only below its diff', async () => {
  const { write, read, run, id } = await review({ 'a.txt': 'start\n' }, 'echo 1 > b.txt');
  write('a.txt', 'start\nmine\n');
  await run('echo theirs > a.txt');
  await open('dry-runs');
  await open('dry-runs', id);
  await sees('this may take that back', shown);
  for (const _ of [1, 2]) await box('Select all but high risks').click();
  await sees('1 of 2 selected');
  expect(await box('a.txt').isDisabled()).toBe(true);
  await box('I have looked. Apply this over my version.').check();
  await checkScreen();
  await press('Apply');
  await sees('Applied 2 changes.');
  expect(read('a.txt')).toBe('theirs\n');
});

test("one box takes all that the owner's build touched first", async () => {
  const { write, read, run, id } = await review({ 'dist/a': '0', 'dist/b': '0' }, 'echo 1 > dist/c');
  for (const path of ['dist/a', 'dist/b']) write(path, 'mine');
  await run('printf theirs | tee dist/a dist/b');
  await open('dry-runs');
  await open('dry-runs', id);
  await page.getByRole('checkbox', { name: /^Apply all such changes \(2\)/ }).check();
  await checkScreen();
  await press('Apply');
  await sees('Applied 2 changes.');
  expect([read('dist/a'), read('dist/b')]).toEqual(['theirs', 'theirs']);
});

test('turning off asks about the undo, and drops no change that it did not count', async () => {
  const { run, has } = await review({}, 'echo 1 > a');
  await press('Turn off');
  await sees('1 change is not applied', dialog);
  await run('echo 2 > late');
  await press('Discard them');
  await sees('no longer the ones that you were shown', dialog);
  await page.keyboard.press('Escape');
  await sees('1 of 2 selected');
  await box('late').check();
  await press('Apply');
  await sees('Applied 2 changes.');
  await sees('No changes to review');
  await press('Turn off');
  await checkScreen();
  await press('Keep the undo');
  await sees('Ended, undo kept');
  await press('Undo');
  await press('Undo', dialog);
  await sees('Restored 2 paths.');
  expect(has('a')).toBe(false);
});

test('draws only the rows in view, and reaches the last by scrolling or filtering', async () => {
  const { id } = await review({}, 'for n in $(seq 1000 1400); do echo $n > f$n; done; seq 2000 > long');
  await sees('402 of 402 selected');
  expect(await page.locator('.tree li').count()).toBeLessThan(100);
  await page.locator('.tree-view').evaluate((view) => view.scrollTo(0, view.scrollHeight));
  await show('f1400');
  await page.keyboard.press('ArrowUp');
  await sees('f1399', shown);
  await fill('Filter files', 'LONG');
  await show('long');
  await press('Show more lines (1,400 left)');
  await sees('1800', shown);

  await page.goto(`${await service.entryAddress()}&to=${encodeURIComponent(`/dry-runs/${id}`)}`);
  await expect.poll(() => new URL(page.url()).hash).toBe(`#/dry-runs/${id}`);
});

test('shows a private path that a command missed, and names the commands that an action would end', async () => {
  const notes = join(projectOf({ notes: 'mine\n' }).root, 'notes');
  const project = await review({ a: '1\n' }, `echo 2 > a; cat '${notes}' || true`);
  await page.getByText('1 blocked attempt').click();
  await press(`Allow: ${notes}`);
  await sees('Show this to commands?', dialog);
  await press('Allow', dialog);
  await page.getByRole('button', { name: `Remove: ${notes}` }).waitFor();
  expect(await project.run(`cat '${notes}'; sleep 600 >/dev/null 2>&1 &`)).toBe('mine\n');
  await expect.poll(async () => (await project.status()).running).toEqual(['sleep 600']);
  await open('dry-runs', project.id);
  await sees('Running');
  await checkScreen();
  await press('Apply');
  await sees('sleep 600', dialog);
  await press('Apply', dialog);
  await sees('Applied 1 change.');
  expect([project.read('a'), (await project.status()).busy]).toEqual(['2\n', false]);
});

test('allowing a host in a dry run does not bring back one that was removed', async () => {
  const { owner } = service;
  const [first, second] = [await enterConsole(browser, service), await enterConsole(browser, service)];
  const { id } = await dryRunOf(service, projectOf({}));
  await owner('PUT', `/ghost/${id}/allowed`, { hosts: ['old.invalid'] });
  // As in a tab that has slept, and not yet heard of the change.
  await first.page.route(/\/api\/changes\?since=\d/, () => {});
  for (const tab of [first, second]) await tab.open('dry-runs', id);
  await first.sees('old.invalid');
  await second.press('Remove: old.invalid');
  const hosts = async () => (await owner('GET', `/ghost/${id}`)).allowed.hosts;
  await expect.poll(hosts).toEqual([]);
  const box = first.page.getByLabel('Allowed hosts', { exact: true });
  await box.fill('new.invalid');
  await box.press('Enter');
  await expect.poll(hosts).toEqual(['new.invalid']);
});
