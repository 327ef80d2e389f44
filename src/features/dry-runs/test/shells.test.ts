import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { openStage } from './stage.ts';

// Each theme builds its prompt anew every time, as starship does.
const stage = await openStage({
  before: `mkdir -p .config/fish
    echo 'theme() { PS1="mine> "; }; PROMPT_COMMAND=theme' | tee .bash_profile > .bashrc
    echo 'theme() { PS1="mine> " }; precmd_functions+=(theme)' > .zshrc
    echo 'function fish_prompt; printf "mine> "; end' > .config/fish/config.fish
    echo 'PS1="mine> "' > .profile`,
});
const { home, service } = stage;
const ghost = `node ${stage.cliPath} ghost`;
const patiently = { timeout: 20_000 };

/** A terminal in which `line` has been typed. */
function terminal(cwd, line) {
  const child = stage.spawn(['script', '-qefc', line, '/dev/null'], {
    cwd,
    env: { TERM: 'dumb', ENV: `${home}/.profile` },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  let screen = '';
  child.stdout.on('data', (text) => {
    screen += text;
  });
  return {
    type: (keys) => child.stdin.write(keys),
    shows: (text) => expect.poll(() => screen, patiently).toContain(text),
    exits: () => expect.poll(() => child.exitCode, patiently).not.toBeNull(),
  };
}

test.each(['bash', 'bash -l', 'zsh', 'fish', 'sh'])('%s has a marked prompt', async (shell) => {
  const { root } = await stage.dryRun();
  const screen = terminal(root, `${ghost} run -- ${shell}`);
  await screen.shows('(dry run) mine> ');
  screen.type('exit\n');
  await screen.shows('You have left the dry run');
});

test('whatever would end a command names it and asks first', async () => {
  const run = await stage.dryRun('touch ../notes');
  await run.shell('touch one');
  await run.apply();
  await run.shell('touch two; sleep 601 >/dev/null 2>&1 &');
  await terminal(run.root, `${ghost} run -- bash`).shows('mine> ');
  await expect.poll(async () => (await run.call('GET')).running).toEqual(['bash', 'sleep 601']);
  const { changes } = await run.call('GET', '/changes');
  const refused = { code: 'confirmation_required', details: { data: { running: ['bash', 'sleep 601'] } } };
  for (const [path, body] of [
    ['/apply', { changes: [{ id: changes[0].id }] }],
    ['/undo', { ends: ['sleep 601'] }],
    ['/discard', {}],
    ['/off', { keep: true }],
  ]) {
    await expect(run.call('POST', path, body)).rejects.toMatchObject(refused);
  }
  for (const words of [['undo'], ['off', '--discard'], ['on', '--hide', '../notes'], ['on', '--copy']]) {
    expect((await stage.ghost(run.root, words)).stderr).toMatch(/ {2}bash\n {2}sleep 601\nNothing was changed/);
  }
  const asking = terminal(run.root, `${ghost} undo`);
  await asking.shows('Go on? [y/N]');
  expect((await run.call('GET')).running).toEqual(['bash', 'sleep 601']);
  asking.type('y\n');
  await asking.shows('Took back 1 change');
});

test('an approval ends only the commands that it named', async () => {
  const [run, agent] = [await stage.dryRun(), await enrolAgent(service)];
  const ask = () => agent.api('POST', `/ghost/${run.id}/ask`, { action: 'discard' });
  await run.shell('touch one');
  await ask();
  await terminal(run.root, `${ghost} run -- bash`).shows('mine> ');
  await approve(service, await nextRequest(service)).catch(() => {});
  await expect.poll(async () => (await run.call('GET')).failure).toContain('bash');
  await ask();
  expect((await approve(service, await nextRequest(service))).action.ends).toEqual(['bash']);
  await expect.poll(() => run.changes()).toEqual([]);
});

test('leaving verify ends the test and all that it started, with no verdict', async () => {
  const run = await stage.dryRun("echo 'setsid sleep 600 & touch started; wait' > .ghost-run-test");
  const screen = terminal(run.root, `${ghost} verify --yes`);
  await expect.poll(() => run.byPath(), patiently).toHaveProperty('started');
  screen.type('\x03');
  await expect.poll(() => run.call('GET')).toMatchObject({ busy: false, verify: { running: false } });
  expect((await run.call('GET')).verdict).toBeUndefined();
});

test.each([
  ['an apply', (run) => stage.ghost(run.root, ['apply', '--yes'])],
  ['a crash', () => stage.restart('SIGKILL')],
])('after %s the shell says loudly that it has ended, and keys reach no real shell', async (_, end) => {
  const run = await stage.dryRun('touch precious');
  await run.shell('touch new');
  const screen = terminal(run.root, `${ghost} run -- bash; echo back; sh`);
  await screen.shows('mine> ');
  // A line that is half typed keeps the keyboard held, however slow this test is.
  screen.type('echo half');
  await screen.shows('echo half');
  await end(run);
  await screen.shows('THIS TERMINAL HAS LEFT THE DRY RUN');
  screen.type('\nrm precious\n');
  await screen.shows('back');
  screen.type('exit\n');
  await screen.exits();
  expect(existsSync(join(run.root, 'precious'))).toBe(true);
});
