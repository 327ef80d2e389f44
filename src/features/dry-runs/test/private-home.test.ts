import { chownSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approve, enrolAgent, nextRequest } from '../../../../test/support/agent.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { isRoot, openStage, runIn } from './stage.ts';

const put = (text, ...paths) =>
  paths.map((path) => `mkdir -p "$(dirname '${path}')"; printf '%b\\n' '${text}' > '${path}'`).join('\n');
const program = (path, body) => `${put(`#!/bin/sh\\n${body}`, path)}; chmod +x '${path}'`;
const dataIn = (folder) => put('marker', `${folder}/service/signing.key`, `${folder}/service/store.sqlite`);

const privateFiles = `Documents/tax.txt other-project/.env .config/new-tool/login .local/share/new-tool/token .secrets
  .cache/new-tool/token .cache/huggingface/token .cargo/credentials.toml .npm/_logs/debug.log .hermes/auth.json
  .hermes/hermes-agent/.env .local/share/uv/credentials/credentials.toml .claude/.credentials.json`.split(/\s+/);
const openFiles =
  `.npm/_cacache/a .cache/pip/a .cache/uv/a .cargo/registry/a .rustup/a .pyenv/versions/a miniconda3/pkgs/a
  .local/share/uv/python/a .cache/huggingface/hub/a .hermes/tools/node/a .hermes/installs/a .hermes/hermes-agent/a`.split(
    /\s+/,
  );

const stage = await openStage({
  // A home in the temp folder would have no neighbours in view in any case.
  parent: isRoot ? '/home' : homedir(),
  before: `${put('marker', ...privateFiles, '../neighbour/notes')}
    ${put('open', ...openFiles)}
    ${put('[user]\\nname = Ada\\nemail = ada@example.com\\n[github]\\ntoken = marker\\n[include]\\npath = ~/dotfiles/git', '.gitconfig')}
    ${put('[alias]\\nlast = log -1\\n[url "https://marker@git.test"]\\ninsteadOf = a', 'dotfiles/git')}
    ${put('. ~/.secrets\\nexport EDITOR=ed API_TOKEN=marker', 'dotfiles/profile')}; ln -s dotfiles/profile .profile
    ${put('index-url = https://me:marker@pypi.test', '.config/pip/pip.conf')}
    ${put('//npm.test/:_authToken=marker', '.nvm/versions/node/v22/etc/npmrc')}
    ${program('.nvm/versions/node/v22/bin/from-nvm', 'echo nvm')}
    ${program('.local/share/agent/versions/1.0/agent', 'cat "$(dirname "$(readlink -f "$0")")/words"')}
    ${put('agent', '.local/share/agent/versions/1.0/words')}; ${put('marker', '.local/share/agent/login')}
    mkdir .local/bin; ln -s ../share/agent/versions/1.0/agent .local/bin/agent
    ${program('odd/place/tool', 'echo odd')}; ${put('marker', 'odd/place/notes')}
    ${dataIn('Documents/second')}`,
});
const { home, service } = stage;
const everything = `grep -rs marker ${dirname(home)} --exclude-dir=program || true`;

describe.each([{}, { copy: true }])('%j', (request) => {
  test('the home folder is private, and so are its neighbours', async () => {
    const run = await stage.dryRun('', request);
    expect(await run.shell(everything)).toBe('');
    expect(await run.shell(`cd; cat ${openFiles.join(' ')}`)).toBe('open\n'.repeat(openFiles.length));
    await run.shell('cd; echo new > .npm/_cacache/b; mkdir .cache/fresh; git config --global user.name Bo');
    expect(await run.shell('cd; cat .npm/_cacache/b; git config user.name')).toBe('new\nBo\n');
    expect(await stage.shell('ls .npm/_cacache; git config user.name')).toBe('a\nAda\n');
  });

  test('places of credentials may be symlinks to anywhere', async () => {
    const root = await stage.folder(`${put('marker', 'keys/ssh/id', 'netrc')}; echo 1 > file`);
    const links = {
      ...{ '.bash_history': '/dev/null', '.zsh_history': '/dev/zero', '.aws': '/', '.kube': '/usr', '.azure': home },
      ...{ '.pgpass': 'nowhere', '.my.cnf': '.my.cnf', '.ssh': `${root}/keys/ssh`, '.netrc': `${root}/netrc` },
      ...{ '.volta': home, '.asdf': '/', '.bashrc': '/dev/null', '.rbenv': '.ssh', '.fnm': '.fnm' },
    };
    for (const [name, target] of Object.entries(links)) await stage.shell(`ln -s '${target}' ${name}`);
    try {
      const run = await stage.dryRun('', { root, ...request });
      await run.run(`node -e "fs.renameSync('keys', 'moved')"`);
      const script = `echo gone > /dev/null; cat /dev/null file; head -c 2 /dev/zero | wc -c; ls; ${everything}`;
      expect(await run.shell(script)).toBe('1\n2\nfile\nkeys\nnetrc\n');
      expect(await run.changes()).toEqual([]);
    } finally {
      await stage.shell(`rm ${Object.keys(links).join(' ')}`);
    }
  });
});

test("the owner's programs, shell and git work", async () => {
  const { root } = await stage.dryRun('git init -q');
  const PATH = `${home}/.nvm/versions/node/v22/bin:${home}/.local/bin:${home}/odd/place:/usr/bin:/bin`;
  const script = `from-nvm; agent; tool; sh -lc 'echo $EDITOR'; unset GIT_AUTHOR_NAME
    git commit -q --allow-empty -m one; git last --format='%an %ae'; ${everything}`;
  expect(await stage.ghost(root, ['run', '--', 'sh', '-ec', script], { env: { PATH } })).toMatchObject({
    stdout: 'nvm\nagent\nodd\ned\nAda ada@example.com\n',
    stderr: '',
  });
});

test('a worktree has its repository, and a .git file alone shows nothing', async () => {
  const main = await stage.folder(`git init -q; git commit -q --allow-empty -m one; git worktree add -q ../tree
    git remote add origin https://marker@git.test/a; echo marker > untracked`);
  const run = await stage.dryRun('', { root: join(home, 'tree') });
  expect(await run.shell(`touch a; git status --short; git log --format=%s; ${everything}`)).toBe('?? a\none\n');
  const forged = await stage.dryRun(`echo 'gitdir: ${main}/.git/worktrees/tree' > .git`);
  expect((await forged.run(`ls '${main}/.git'`)).code).not.toBe(0);
  await stage.shell(`rm -r '${main}'`);
});

test("a subfolder has its repository's rules of style, and git once the repository is shown", async () => {
  const top = await stage.folder(`git init -q; mkdir -p packages/api; echo marker | tee .env notes packages/notes
    echo 'semi: false' > .prettierrc; echo strict > packages/tsconfig.base.json; git commit -q --allow-empty -m one
    echo 'index = "https://me:marker@pypi.test"' > pyproject.toml`);
  const run = await stage.dryRun('', { root: join(top, 'packages/api') });
  expect(await run.shell(`cat ../../.prettierrc ../tsconfig.base.json ../../pyproject.toml; ${everything}`)).toBe(
    'semi: false\nstrict\nindex = "https://pypi.test"\n',
  );
  await run.call('PUT', '/allowed', { paths: [top] });
  expect(await run.shell('touch a; git status --short -uall .; git log --format=%s')).toBe('?? a\none\n');
  await stage.shell(`rm -r '${top}'`);
});

test('a command that fails on a private path names --show, which shows it until that is taken back', async () => {
  const run = await stage.dryRun();
  const ghost = (...words) => stage.ghost(run.root, words);
  const tax = `${home}/Documents/tax.txt`;
  const { stderr } = await ghost('run', '--', 'cat', '../Documents/tax.txt', 'typo', '../.claude/.credentials.json');
  expect(stderr.match(/--show .*/g)).toEqual([`--show ${tax}`]);
  expect((await ghost('status')).stdout).toContain(`private: ${tax}`);

  expect((await ghost('on', '--show', '../Documents', '--show', '../.claude')).stdout).toContain(`${home}/Documents`);
  expect(await run.shell(`grep -rl marker ~ | sort; echo new > ${tax}`)).toBe(
    `${home}/.claude/.credentials.json\n${tax}\n`,
  );
  expect(await run.owner(`cat ${tax}`)).toBe('marker\n');
  await ghost('on', '--allow-nothing');
  expect(await run.shell(everything)).toBe('');

  await ghost('on', '--show', home);
  expect(
    await run.shell(
      'cd; ls -A data Documents/second .claude | wc -w; cat .gitconfig Documents/tax.txt | grep -c marker',
    ),
  ).toBe('3\n1\n');
});

test.each([
  ['data/service', "Sharelet's own data"],
  ['Documents/second/service/signing.key', "Sharelet's own data"],
  ['typo', 'no such file'],
  ['/', 'has its own'],
  ['/proc/self', 'has its own'],
])('%s cannot be shown', async (path, cause) => {
  const run = await stage.dryRun();
  const paths = [path.startsWith('/') ? path : join(home, path)];
  await expect(run.call('PATCH', '/allowed', { add: { paths } })).rejects.toThrow(cause);
});

test("another service's data is hidden wherever it is", async () => {
  const elsewhere = realpathSync(tempFolder(isRoot ? '/opt' : homedir()));
  if (isRoot) chownSync(elsewhere, 65534, 65534);
  const deep = join(elsewhere, 'lib/data');
  const sharelet = (...words) => stage.exec([process.execPath, stage.cliPath, ...words, '--data-dir', deep]);
  await sharelet('servers');
  await sharelet('stop');
  const run = await stage.dryRun(
    `${dataIn('old')}; ${dataIn(`${elsewhere}/copy`)}; test -e ${deep}/service/signing.key`,
  );
  await run.call('PATCH', '/allowed', { add: { paths: [elsewhere] } });
  expect(await run.shell(`find ${elsewhere} . -type f; ls ${elsewhere}`)).toBe('copy\nlib\n');
});

test('an agent can only ask to see more', async () => {
  const agent = await enrolAgent(service);
  const run = await stage.dryRun();
  const env = { PATH: `${home}/odd/place:/usr/bin:/bin`, NVM_DIR: `${home}/Documents` };
  const read = () =>
    runIn(service, run.id, {
      door: 'agent',
      key: agent.key,
      env,
      command: ['sh', '-c', `tool; cat ${home}/Documents/tax.txt`],
    });
  await agent.api('POST', `/ghost/${run.id}/ask`, { action: 'allow', paths: [`${home}/Documents/tax.txt`] });
  expect((await read()).stdout).toBe('');
  expect((await approve(service, await nextRequest(service))).action.show).toEqual([`${home}/Documents/tax.txt`]);
  await expect.poll(async () => (await read()).stdout).toBe('marker\n');
});
