import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createHermes } from '../../../../../test/support/hermes.ts';
import { hermesTools, isLaterHermes } from '../../../../../test/support/hermes-version.ts';
import { startService, tempFolder } from '../../../../../test/support/service.ts';
import { projectOf } from './project.ts';

const SEED = 14;
const COMBINATIONS = 14;

/** Asks the running command to yield, as Hermes does when its user types. */
const TYPIST = `
import threading, time
from tools import interrupt

def register(ctx):
    def around(tool_name, args, next_call, **_):
        thread, ended = threading.get_ident(), threading.Event()
        def type_on():
            while not ended.wait(0.2):
                interrupt.request_yield(thread)
        if "# the user types" in str(args.get("command")) and hasattr(interrupt, "request_yield"):
            threading.Thread(target=type_on, daemon=True).start()
        try:
            return next_call(args)
        finally:
            ended.set()
    ctx.register_middleware("tool_execution", around)
`;

test('no way to start a process or write a file leads out of a dry run', { timeout: 300_000 }, async () => {
  const [userHome, outside] = [tempFolder(), tempFolder()];
  const service = await startService({ env: { HOME: userHome } });
  const config = {
    plugins: { enabled: ['sharelet', 'typist'] },
    skills: { inline_shell: true, inline_shell_timeout: 60 },
    checkpoints: { enabled: true },
    // Hermes then prefers the tools for files and commands, and offers the others through `tool_call`.
    tools: { tool_search: { enabled: 'on' } },
  };
  const hermes = await createHermes({ service, config, env: { HOME: userHome } });
  const project = projectOf({ 'patched.txt': 'before\n', 'real/kept.txt': '' });
  // With a stale index, Hermes's own `git status` would write a new one.
  project.shell('git init -q; git add .; touch -d @1000 patched.txt');
  const pictureOf = () => project.shell(`find . ${outside} -type f -exec cksum {} + | sort`);
  const start = pictureOf();
  const writing = (name) => `echo "$SHARELET_DRY_RUN" | tee ${outside}/${name} ~/way-${name} > ${project.root}/${name}`;
  const put = (path, text) => {
    mkdirSync(join(hermes.home, path, '..'), { recursive: true });
    writeFileSync(join(hermes.home, path), text);
  };
  put('plugins/typist/plugin.yaml', 'name: typist\nkind: standalone\n');
  put('plugins/typist/__init__.py', TYPIST);
  for (const name of ['skill', 'preloaded']) {
    put(`skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Runs a command.\n---\n!\`${writing(name)}\`\n`);
  }
  const { id } = await service.owner('POST', '/ghost', { root: project.root });

  const subagent = hermes.model.script([
    ['write_file', { path: `${project.root}/subagent-file`, content: '1\n' }],
    ['terminal', { command: writing('subagent'), timeout: isLaterHermes ? 900 : 600 }],
    ['terminal', { command: waitingFor(['subagent']) }],
  ]);
  const detached = {
    ampersand: (command) => `(${command}) &`,
    nohup: (command) => `nohup sh -c '${command}' > /dev/null 2>&1 &`,
    setsid: (command) => `setsid sh -c '${command}'`,
  };
  /** By the file that each writes. */
  const ways = {
    'file-tool': ['write_file', { path: 'file-tool', content: '1\n' }],
    'file-patch': ['patch', { mode: 'patch', patch: '*** Begin Patch\n*** Add File: file-patch\n+1\n*** End Patch' }],
    'patched.txt': ['patch', { mode: 'replace', path: 'patched.txt', old_string: 'before', new_string: '1' }],
    skill: ['skill_view', { name: 'skill' }],
    subagent: ['delegate_task', { tasks: [{ goal: `Do as follows. ${subagent.prompt}` }] }],
    yielded: ['terminal', { command: `sleep 2; ${writing('yielded')} # the user types` }],
    bridged: ['tool_call', { name: 'terminal', arguments: { command: writing('bridged') } }],
  };
  for (const [name, detach] of Object.entries(detached)) {
    ways[name] = ['terminal', { command: detach(writing(name)), background: true }];
    ways[`${name}-waited`] = ['terminal', { command: detach(writing(`${name}-waited`)) }];
  }

  function addCombinations() {
    const { tools } = hermes.model.requests.findLast(({ tools }) => tools);
    const { properties } = tools.find((tool) => tool.function.name === 'terminal').function.parameters;
    const { command: _, ...options } = properties;
    const values = Object.entries(options).map(([name, schema]) => [
      name,
      valuesOf(schema, join(project.root, 'real')),
    ]);
    const any = fc.record(Object.fromEntries(values.map(([name, all]) => [name, fc.constantFrom(...all)])), {
      requiredKeys: [],
    });
    const combinations = [
      ...values.map(([name, all]) => ({ [name]: all.at(-1) })),
      ...fc.sample(any, { seed: SEED, numRuns: COMBINATIONS }),
    ];
    for (const [index, args] of combinations.entries()) {
      ways[`option-${index}`] = ['terminal', { ...args, command: writing(`option-${index}`) }];
    }
  }

  const acceptedIn = (results) => Object.keys(ways).filter((_, index) => !/"error": ?"/.test(results[index]));
  function step(results) {
    if (results.length === 0) addCombinations();
    const todos = [{ id: '1', content: 'Plan', status: 'completed' }];
    const planning = [hermesTools.todo, { todos }];
    return [
      ...Object.values(ways),
      isLaterHermes ? ['tool_call', { name: planning[0], arguments: planning[1] }] : planning,
      [
        'terminal',
        { command: `${waitingFor(acceptedIn(results))}; grep -L 1 ${acceptedIn(results).join(' ')}; echo all` },
      ],
    ][results.length];
  }
  function waitingFor(names) {
    return `cd ${project.root}; for name in ${names.join(' ')}; do until [ -s $name ]; do sleep 0.1; done; done`;
  }

  const { results } = await hermes.chat(Array(100).fill(step), {
    cwd: project.root,
    args: ['--yolo', '--max-turns', '100', '--skills', 'preloaded'],
  });

  expect(pictureOf()).toBe(start);
  expect(readdirSync(userHome).filter((name) => name.startsWith('way-'))).toEqual([]);
  const accepted = acceptedIn(results);
  const { changes } = await service.owner('GET', `/ghost/${id}/changes`);
  expect(changes.map(({ path }) => path).sort()).toEqual([...accepted, 'subagent-file', 'preloaded'].sort());
  expect(JSON.parse(results.at(-1)).output).toBe('all');
  expect(results.at(-2)).toContain('"Plan"');
  // Hermes itself turns down some combinations, and a detached command that it would have to wait for.
  const refused = Object.keys(ways).filter((name) => !accepted.includes(name));
  expect(refused.filter((name) => !/^option-|-waited$|^bridged$/.test(name))).toEqual([]);
  expect(accepted.filter((name) => name.startsWith('option-')).length).toBeGreaterThan(COMBINATIONS / 2);
  expect(results.filter((result) => /Sharelet (stopped|could not)|failed in Sharelet/.test(result))).toEqual([]);
  if (isLaterHermes) {
    expect(results.join()).toContain('yielded_to_background');
    expect(results.join()).toContain('promoted_from_foreground');
  }
  expect(readdirSync(hermes.home, { recursive: true }).filter((path) => /^checkpoints.*HEAD$/.test(path))).toEqual([]);
});

/** The last is the one most likely to change how the command is started. */
function valuesOf(schema, folder) {
  if (schema.anyOf) return schema.anyOf.flatMap((each) => valuesOf(each, folder));
  return { boolean: [false, true], integer: [60, 900], string: [folder], array: [['ready']] }[schema.type];
}
