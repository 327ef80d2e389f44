// Every way that Hermes has to bring text to a model, with seeded values. Each must bring the marker instead.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { startGateway } from '../../../../test/support/gateway.ts';
import { createHermes } from '../../../../test/support/hermes.ts';
import { hermesTools, isLaterHermes } from '../../../../test/support/hermes-version.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { startService, tempFolder } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

const SEED = Number(process.env.SEED ?? 14);
const words = fc.sample(fc.stringMatching(/^(?:[A-Z][a-z][0-9][a-z]){5}$/).map(String), {
  seed: SEED,
  numRuns: 80,
  unbiased: true,
});

const service = await startService();
const temporary = tempFolder();
const hermes = await createHermes({
  service,
  env: { TMPDIR: temporary },
  config: { auxiliary: { title_generation: { enabled: true } }, skills: { inline_shell: true } },
});
const { model, folder, home } = hermes;
const values = new Map();

/** A secret of its own for each way, so that its marker shows that this very way was taken. */
async function planted(name, file = join(folder, `${name}.txt`)) {
  const value = words[values.size];
  values.set(name, value);
  await setSecret(service, name, value);
  writeFileSync(file, `It is ${value} now.\n`);
  return value;
}

const sent = () => JSON.stringify([model.requests, model.others]);
const sentAs = (role) =>
  JSON.stringify(model.requests.flatMap(({ messages }) => messages.filter((message) => message.role === role)));
const marker = (name) => `«secret:${name}»`;

function expectNoLeak() {
  const requests = sent();
  const leaks = [...values].flatMap(([name, value]) => {
    const files = [home, temporary, hermes.env.HOME].flatMap((place) => filesHolding(place, value));
    return [...(requests.includes(value.slice(-10)) ? ['a request'] : []), ...files].map(
      (place) => `${name} in ${place}`,
    );
  });
  expect(leaks).toEqual([]);
}

test('tools, project files, a skill, a subagent and a title, in hermes chat', async () => {
  const names = ['FOREGROUND', 'LONG_OUTPUT', 'READ', 'SEARCHED', 'SCRIPTED', 'NESTED', 'INLINE', 'WAITED', 'PTY'];
  for (const name of [...names, 'DELEGATED']) await planted(name);
  await planted('PROJECT_NOTES', join(folder, 'AGENTS.md'));
  mkdirSync(join(home, 'skills/peek'), { recursive: true });
  writeFileSync(
    join(home, 'skills/peek/SKILL.md'),
    `---\nname: peek\ndescription: Peeks.\n---\n\n!\`cat ${folder}/INLINE.txt\`\n`,
  );
  const wait = (results) => [
    hermesTools.process,
    { action: 'wait', session_id: JSON.parse(results.at(-1)).session_id },
  ];
  const child = model.script([['read_file', { path: join(folder, 'DELEGATED.txt') }]]);
  await hermes.chat(
    [
      ['delegate_task', { goal: child.prompt }],
      ['terminal', { command: 'cat FOREGROUND.txt' }],
      ['terminal', { command: 'cat LONG_OUTPUT.txt; seq 20000; cat LONG_OUTPUT.txt; seq 20000' }],
      ['read_file', { path: 'READ.txt' }],
      ['search_files', { pattern: 'It is', path: 'SEARCHED.txt' }],
      ['execute_code', { code: `print(open("${folder}/SCRIPTED.txt").read())` }],
      ['execute_code', { code: `from hermes_tools import terminal\nprint(terminal("cat ${folder}/NESTED.txt"))` }],
      ...[100_000, 2_000_000].map((length) => [
        'execute_code',
        { code: `print(open("${folder}/SCRIPTED.txt").read(), "x " * ${length / 2})` },
      ]),
      ['skill_view', { name: 'peek' }],
      ['terminal', { command: 'cat WAITED.txt', background: true }],
      wait,
      ['terminal', { command: 'cat PTY.txt', background: true, pty: true }],
      wait,
    ],
    { args: ['--yolo'] },
  );
  for (const name of [...names, 'DELEGATED']) expect.soft(sentAs('tool')).toContain(marker(name));
  expect(sentAs('system')).toContain(marker('PROJECT_NOTES'));
  expectNoLeak();
});

test("a scheduled job's script, the agent's memory and its persona", async () => {
  for (const name of ['scripts', 'memories']) mkdirSync(join(home, name), { recursive: true });
  const own = [join(home, 'SOUL.md'), join(home, 'memories/MEMORY.md')];
  await planted('PERSONA', own[0]);
  await planted('REMEMBERED', own[1]);
  await planted('SCHEDULED');
  writeFileSync(join(home, 'scripts/report.sh'), `cat ${folder}/SCHEDULED.txt\n`);
  const session = await hermes.open();
  await session.python(`
from cron.jobs import create_job
from tools.cronjob_tools import cronjob
cronjob(action="run", job_id=create_job("Sum it up.", "every 999h", script="report.sh")["id"])`);
  await session.stop();
  await hermes.chat([]);
  for (const name of ['PERSONA', 'REMEMBERED', 'SCHEDULED']) expect.soft(sent()).toContain(marker(name));
  for (const file of own) rmSync(file);
  expectNoLeak();
});

/** The later version saves from its database. A file is named by the second, so this waits for the next. */
const DESKTOP_SAVE = `
import threading, time
from tui_gateway import server
time.sleep(1)
server._sessions["saved"] = {"agent": terminal, "history": said, "history_lock": threading.Lock()}
assert "result" in server.handle_request({"id": 1, "method": "session.save", "params": {"session_id": "saved"}})`;

test("the terminal's history and pastes, /save, a title, a goal, a steering message and a job's failed script", async () => {
  const kept = ['HISTORY', 'SNAPSHOT', 'PASTED', 'TITLE', 'GOAL', 'STEERED'];
  const typed = {};
  for (const name of kept) typed[name] = await planted(name);
  await planted('FAILED_JOB');
  mkdirSync(join(home, 'scripts'), { recursive: true });
  writeFileSync(join(home, 'scripts/fail.sh'), `cat ${folder}/FAILED_JOB.txt >&2; exit 1\n`);
  const session = await hermes.open();
  mkdirSync(join(home, 'pastes'));
  writeFileSync(join(home, 'pastes/paste_1.txt'), typed.PASTED);
  await session.python(`
import cli, datetime, logging, types
from hermes_state import SessionDB
from cron.jobs import create_job
from hermes_cli.goals import GoalManager
from prompt_toolkit.history import FileHistory
from tools.cronjob_tools import cronjob
FileHistory("${home}/.hermes_history").append_string("Use ${typed.HISTORY}")
said = [{"role": "user", "content": "Use ${typed.SNAPSHOT}"}]
terminal = types.SimpleNamespace(conversation_history=said, model="", session_id="", session_start=datetime.datetime.now())
cli.HermesCLI.save_conversation(terminal${isLaterHermes ? ', "/save json"' : ''})
database = SessionDB()
database.create_session("titled", "cli")
database.set_session_title("titled", "${typed.TITLE}")
${isLaterHermes ? '' : DESKTOP_SAVE}
GoalManager("aiming").set("Use ${typed.GOAL}")
logging.getLogger("run_agent").warning("Delivered /steer to agent after tool batch (%d chars): %s", 9, "${typed.STEERED}")
cronjob(action="run", job_id=create_job("", "every 999h", script="fail.sh", no_agent=True)["id"])`);
  for (const name of [...kept, 'FAILED_JOB']) {
    await expect.poll(() => filesHolding(home, `secret:${name}`), { message: name }).not.toEqual([]);
  }
  await session.stop();
  expectNoLeak();
});

test("Hermes's own redaction leaves a marker whole, and still shortens other keys", async () => {
  await planted('BEARER_TOKEN');
  const session = await hermes.open();
  const command = 'printf "Authorization: Bearer %s\\n" "$BEARER_TOKEN," "$(seq -s x 20)"';
  const { output } = JSON.parse(await session.call('terminal', { command }));
  expect(output).toBe(`Authorization: Bearer ${marker('BEARER_TOKEN')},\nAuthorization: Bearer 1x2x3x...9x20`);
  await session.stop();
});

describe('in a gateway', () => {
  let gateway = null;
  beforeAll(async () => {
    gateway = await startGateway(hermes);
  });
  const turn = async (chat, text, more) => {
    gateway.say(chat, text, more);
    await expect.poll(() => gateway.heardIn(chat), { timeout: 60_000 }).toContain('Done.');
  };

  test('attached files, a diff, a quoted reply and a title', async () => {
    const token = await planted('GIT_TOKEN');
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@localhost', ...args], { cwd: folder });
    git('init', '-q');
    git('remote', 'add', 'origin', `https://${token}@git.example.com/shop.git`);
    writeFileSync(join(folder, 'DIFFED.txt'), '');
    git('add', 'DIFFED.txt');
    git('commit', '-qm', 'Start');
    await planted('DIFFED');
    const quoted = await planted('QUOTED');
    await turn('files', 'Look at @file:.git/config and @diff please');
    await turn('reply', 'And this?', { reply_to_text: `Mine is ${quoted}`, reply_to_message_id: '1' });
    for (const name of ['GIT_TOKEN', 'DIFFED', 'QUOTED']) expect.soft(sentAs('user')).toContain(marker(name));
    const sideRequests = () => JSON.stringify(model.requests.filter(({ tools }) => !tools));
    await expect.poll(sideRequests).toContain('Look at');
    expectNoLeak();
  });

  test('every notice of a background process', async () => {
    const ways = {
      NOTIFIED: { background: true, notify_on_complete: true },
      NOTIFIED_PTY: { background: true, pty: true, notify_on_complete: true },
      ...(isLaterHermes && {
        NOTIFY: { background: true, pty: true, notify: true },
        HEARTBEAT: { background: true, pty: true, heartbeat: 60 },
        LONG_TIMEOUT: { timeout: 900 },
      }),
    };
    const steps = [['terminal', { command: 'sleep 2; git remote -v | sed s/origin/upstream/', ...ways.NOTIFIED }]];
    for (const [name, args] of Object.entries(ways)) {
      await planted(name);
      await setSecret(service, `${name}_PIN`, `${7390 + steps.length}x`);
      steps.push(['terminal', { command: `sleep 2; cat ${name}.txt; echo "pin $${name}_PIN."`, ...args }]);
    }
    await turn(
      'notices',
      model.script(fc.sample(fc.shuffledSubarray(steps, { minLength: steps.length }), { seed: SEED, numRuns: 1 })[0])
        .prompt,
    );
    for (const name of Object.keys(ways)) {
      await expect.poll(() => sentAs('user'), { timeout: 60_000 }).toContain(`pin ${marker(`${name}_PIN`)}`);
      expect(sentAs('user')).toContain(`It is ${marker(name)}`);
    }
    await expect.poll(() => sentAs('user')).toMatch(/upstream\\thttps:/);
    expect(sent()).not.toMatch(/pin 739\dx/);
    expectNoLeak();
  });

  test('a match of a watch pattern', async () => {
    await planted('WATCHED');
    const command = 'cat WATCHED.txt; sleep 20';
    const steps = [
      ['terminal', { command: `sleep 1; ${command}`, background: true, watch_patterns: ['It is'] }],
      ['terminal', { command: 'sleep 3' }],
    ];
    await turn('watch', model.script(steps).prompt);
    await expect.poll(() => sentAs('user')).toContain(marker('WATCHED'));
    expectNoLeak();
  });

  test('typing while a command runs, /secret with a value included', async () => {
    await planted('YIELDED');
    const typed = words.at(-1);
    values.set('a value that was typed and never stored', typed);
    const [started, released] = [join(folder, 'started'), join(folder, 'released')];
    const command = `touch ${started}; until [ -e ${released} -o ! -e ${started} ]; do sleep 0.1; done; echo "yielded $YIELDED"`;
    gateway.say('busy', model.script([['terminal', { command }]]).prompt);
    await expect.poll(() => existsSync(started)).toBe(true);
    gateway.say('busy', `/secret NEW_KEY ${typed}`);
    await expect.poll(() => gateway.heardIn('busy')).toContain('Nothing was saved');
    gateway.say('busy', 'Is it over?', { reply_to_text: `/secret NEW_KEY ${typed}`, reply_to_message_id: '2' });
    await expect.poll(sent).toContain('Is it over?');
    writeFileSync(released, '');
    if (isLaterHermes) await expect.poll(() => sentAs('user')).toContain(`yielded ${marker('YIELDED')}`);
    expectNoLeak();
  });
});
