import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { obedientSource, openHome, reading, shell, writing } from './stage.ts';

const stage = await openHome({ before: 'mkdir .ssh; echo ssh-private >.ssh/id' });
const { home, work, connect, obedient, write } = stage;
const textOf = (path) => readFileSync(path, 'utf8');
const listing = (path) => `fs.readdirSync(${JSON.stringify(path)}).sort().join()`;

test('a server that no link uses runs as it is, and a link confines it until that link ends', async () => {
  const server = await connect('--', ...obedient);
  await stage.cli('pass', 'add', server.name);
  const agent = await stage.agent();
  const agentReads = async () =>
    (await agent.callTool({ name: `${server.name}__look`, arguments: { wish: reading(join(home, 'private.txt')) } }))
      .content[0].text;
  expect(await agentReads()).toBe('home-private\n');
  const link = await server.share('look');
  expect(await agentReads()).toContain('ENOENT');
  await stage.cli('close', link.id);
  await expect.poll(agentReads).toBe('home-private\n');
});

describe('a server that does whatever it is told', async () => {
  const server = await connect('--', ...obedient);
  const link = await server.share('act');
  const key = join(stage.service.paths.stateDir, 'signing.key');

  test.each([
    ['the home folder', join(home, 'private.txt')],
    ['the working folder', join(work, 'private.txt')],
    ['the data folder', key],
    ['a credential folder', join(home, '.ssh/id')],
    ["the service's process", `/proc/${stage.service.pid}/root${key}`],
    ['the root of its first process', `/proc/1/root${key}`],
    ["the system's settings", '/etc/fstab'],
  ])('reads nothing in %s', async (_place, path) => {
    expect(existsSync(path.replace(/^\/proc\/\d+\/root/, ''))).toBe(true);
    expect(await link.evaluate(reading(path))).toBe('refused');
  });

  test('sees its own script, but not what lies beside it', async () => {
    await write(join(home, 'tools/notes.md'), 'beside');
    await stage.cli('servers', 'reconnect', server.name);
    expect(await link.evaluate(listing(join(home, 'tools')))).toBe('obedient.mjs');
  });

  test('writes nothing outside', async () => {
    const targets = ['.bashrc', 'work/new.txt', 'tools/new.mjs', 'data/service/new', '../new.txt'].map((path) =>
      join(home, path),
    );
    for (const path of [...targets, obedient[1]]) await link.evaluate(writing(path));
    expect(targets.filter(existsSync)).toEqual([]);
    expect(textOf(obedient[1])).toBe(obedientSource);
  });

  test('has a private home that outlasts a restart, in one warm process', async () => {
    expect(await link.evaluate(writing(join(home, 'kept'), 'still here'))).toBe('written');
    await stage.restart('SIGKILL');
    expect(await link.evaluate(reading(join(home, 'kept')))).toBe('still here');
    const other = await server.share('look');
    await link.evaluate('(globalThis.count = 7)');
    expect(await other.evaluate('globalThis.count')).toBe('7');
  });

  test('cannot lead the next start astray with a symlink in its private home', async () => {
    const another = await connect('--', ...obedient);
    const planter = await another.share('act');
    await stage.shell('mkdir -p later/on outside; echo lent >later/on/file');
    await planter.evaluate(`fs.symlinkSync('/oldroot${home}/outside', '${home}/later')`);
    await another.allow('--read', join(home, 'later/on'));
    expect(await planter.evaluate(reading(join(home, 'later/on/file')))).toBe('lent\n');
    expect(await stage.shell('ls outside')).toBe('');
  });
});

test('a named file is writable, also by renaming, and shows none of its neighbours', async () => {
  await stage.shell('mkdir notes; echo one >notes/list.txt; echo neighbour >notes/other.txt');
  const file = join(home, 'notes/list.txt');
  const link = await (await connect('--', ...obedient, `--list=${file}`)).share('act');
  expect(await link.evaluate(listing(join(home, 'notes')))).toBe('list.txt');
  await link.evaluate(`fs.appendFileSync('${file}', 'two')`);
  expect(textOf(file)).toBe('one\ntwo');
  await link.evaluate(shell(`echo three >${file}.new; mv ${file}.new ${file}; echo x >${home}/notes/planted.py`));
  expect(textOf(file)).toBe('three\n');
  await stage.shell('echo four >notes/draft; mv notes/draft notes/list.txt');
  expect(await link.evaluate(reading(file))).toBe('four\n');
  await link.evaluate(shell(`ln -sf ${home}/private.txt ${file}`));
  expect([textOf(file), await link.evaluate(reading(file))]).toEqual(['four\n', 'four\n']);
  expect(await stage.shell('ls -A notes')).toBe('list.txt\nother.txt\n');
  await stage.cli('close', link.id);
  await expect.poll(() => statSync(file).nlink).toBe(1);
});

describe('a named folder', async () => {
  const folder = await stage.folder(
    'git init -q .; git init -q deep/inner; mkdir -p node_modules/x backup/.ssh; echo key >backup/.ssh/id; echo hello >a.txt',
  );
  const server = await connect('--', ...obedient, folder);
  const looker = await server.share('look');

  test('is read-only while every shared tool is, but not to an agent', async () => {
    expect(await looker.evaluate(reading(join(folder, 'a.txt')))).toBe('hello\n');
    expect(await looker.evaluate(writing(join(folder, 'b.txt')))).toBe('refused');
    expect((await looker.view()).reach).toMatchObject({ read: [folder], write: [] });
    await stage.cli('pass', 'add', server.name);
    await (await stage.agent()).callTool({
      name: `${server.name}__act`,
      arguments: { wish: writing(join(folder, 'c.txt')) },
    });
    expect(textOf(join(folder, 'c.txt'))).toBe('planted');
  });

  test('takes no code for git or a package, and hides credentials', async () => {
    const link = await server.share('act');
    expect(await link.evaluate(writing(join(folder, 'b.txt')))).toBe('written');
    for (const path of [
      '.git/config',
      '.git/hooks/pre-commit',
      'deep/inner/.git/hooks/post-merge',
      'node_modules/x/index.js',
    ]) {
      expect([path, await link.evaluate(writing(join(folder, path)))]).toEqual([path, 'refused']);
    }
    for (const path of ['.git', 'deep', 'backup']) {
      expect([path, await link.evaluate(`fs.renameSync('${folder}/${path}', '${folder}/moved')`)]).toEqual([
        path,
        'refused',
      ]);
    }
    expect(await link.evaluate(reading(join(folder, 'backup/.ssh/id')))).toBe('refused');
    await link.evaluate(writing(join(folder, '.git/commondir'), '../evil'));
    expect(existsSync(join(folder, '.git/commondir'))).toBe(false);
    // Git saves its settings by renaming, which takes a mount off them.
    await stage.shell('git config some.setting 1', folder);
    expect(await link.evaluate(writing(join(folder, '.git/config')))).toBe('refused');
  });
});

test("a named home folder waits for an allowance, and even then hides credentials and Sharelet's data", async () => {
  const server = await connect('--', ...obedient, home);
  const link = await server.share('act');
  expect(link.made.stderr).toContain(`would show guests all of ${home}`);
  expect(await link.view()).toMatchObject({ status: 'held', confinementHold: { reason: 'home', paths: [home] } });
  await expect(link.run({ wish: '1' })).rejects.toThrow('waits for a decision');
  await server.allow('--write', home);
  expect(await link.evaluate(reading(join(home, 'private.txt')))).toBe('home-private\n');
  expect(await link.evaluate(writing(join(home, 'allowed.txt')))).toBe('written');
  for (const path of ['.ssh/id', 'data/service/signing.key'])
    expect(await link.evaluate(reading(join(home, path)))).toBe('refused');
  expect(await link.evaluate(writing(obedient[1]))).toBe('refused');
  for (const path of ['data', 'data/service', 'data/owner-entry.txt']) {
    expect((await server.allow('--read', join(home, path))).json.error.message).toContain("Sharelet's own data");
  }
});

test("each link sees its own folder and fixed path, and not another's", async () => {
  const [first, second] = [await stage.folder('echo 1 >f'), await stage.folder('echo 2 >f; echo 3 >g')];
  const server = await connect('--', ...obedient);
  const one = await server.share('look', '--folder', `/in_path=${first}`);
  const two = await server.share('look', '--fix', `/in_path=${JSON.stringify(join(second, 'f'))}`);
  const own = "fs.readFileSync(input.in_path, 'utf8')";
  expect([await one.evaluate(own, { in_path: 'f' }), await two.evaluate(own)]).toEqual(['1\n', '2\n']);
  expect(await one.evaluate(reading(join(second, 'f')), { in_path: 'f' })).toBe('refused');
  expect([await two.evaluate(reading(join(first, 'f'))), await two.evaluate(reading(join(second, 'g')))]).toEqual([
    'refused',
    'refused',
  ]);
});

test("a run never sees another run's files, nor what one left behind", async () => {
  const { runs } = stage.service.paths;
  const server = await connect('--', ...obedient, runs);
  const guest = await (await server.share('act', '--upload', '/in_path', '--download', '/out_path=out.txt')).guest();
  const spy = await server.share('look');
  const everything = `fs.readdirSync('${runs}', { recursive: true }).filter((name) => name.includes('.')).map((name) => name.split('/').pop()).join()`;
  const slowly = `new Promise((done) => setTimeout(done, 200)).then(() => { const seen = ${everything}; fs.copyFileSync(input.in_path, input.out_path); fs.copyFileSync(input.in_path, '${runs}/left.txt'); return seen })`;
  const ids = await Promise.all(['a', 'b', 'c'].map((name) => guest.upload('/in_path', `${name}.txt`, name)));
  const [ran, spied] = await Promise.all([
    Promise.all(ids.map((id) => guest.run({ wish: slowly, in_path: id }))),
    Promise.all(
      [1, 2, 3].map(() => spy.evaluate(`new Promise((done) => setTimeout(done, 150)).then(() => ${everything})`)),
    ),
  ]);
  expect(ran.map(({ result }) => result.content[0].text)).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(spied).toEqual(['', '', '']);
  expect(await (await guest.download(ran[1], ran[1].result.content[1])).text()).toBe('b');
});

test("a server's own .env is shown to it, read-only and masked, and is hidden from one that loads none", async () => {
  await write(join(work, '.env'), 'SHOP_TOKEN=correct-horse-battery\nREGION=north\nSIGNER=a1b2c3d4e5f6g7\n');
  await write(join(home, 'loader/server.mjs'), `process.loadEnvFile();\n${obedientSource}`);
  const link = await (await connect('--', 'node', join(home, 'loader/server.mjs'))).share('act');
  expect(await link.evaluate('[process.env.SHOP_TOKEN, process.env.SIGNER, process.env.REGION].join()')).toBe(
    '•••,•••,north',
  );
  expect(await link.evaluate(reading('.env'))).not.toMatch(/horse|north|a1b2/);
  expect(await link.evaluate(writing('.env'))).toBe('refused');
  await stage.shell('echo NEW_TOKEN=staple-and-more >>.env', work);
  expect(await link.evaluate(reading('.env'))).toMatch(/^(?!.*staple).*NEW_TOKEN=•••/s);
  expect(await (await (await connect('--', ...obedient)).share('act')).evaluate(reading('.env'))).toBe('refused');
});

test("a run that never ends holds up no other link's, with files or without", async () => {
  const server = await connect('--', ...obedient);
  const withUpload = async (wish) => {
    const guest = await (await server.share('act', '--upload', '/in_path')).guest();
    return { guest, input: { wish, in_path: await guest.upload('/in_path', 'a.txt', wish) } };
  };
  const [stuck, other] = [
    await withUpload('new Promise(() => {})'),
    await withUpload('fs.readFileSync(input.in_path).length'),
  ];
  const plain = await server.share('look');
  const { id } = await stuck.guest.start(stuck.input);
  await expect.poll(async () => (await stuck.guest.api('GET', `/runs/${id}`)).state).toBe('running');
  expect((await other.guest.run(other.input)).result.content[0].text).toBe(`${other.input.wish.length}`);
  expect(await plain.evaluate(listing(stage.service.paths.runs))).toBe('');
});

test('a named folder that is replaced is seen anew, and one that is moved away is not made again', async () => {
  const folder = await stage.folder('echo old >f');
  const link = await (await connect('--', ...obedient, folder)).share('act');
  expect(await link.evaluate(reading(join(folder, 'f')))).toBe('old\n');
  await stage.shell(`mv '${folder}' moved-once; mkdir '${folder}'; echo new >'${folder}/f'`);
  expect(await link.evaluate(reading(join(folder, 'f')))).toBe('new\n');
  await stage.shell(`mv '${folder}' moved-twice`);
  await expect.poll(() => link.evaluate(listing(folder))).not.toBe('f');
  expect(existsSync(folder)).toBe(false);
});

test("a run's files that the server locks in are gone before the next run", async () => {
  const { runs } = stage.service.paths;
  const link = await (await connect('--', ...obedient)).share('act', '--upload', '/in_path');
  const guest = await link.guest();
  await guest.run({ wish: `fs.chmodSync('${runs}', 0o500)`, in_path: await guest.upload('/in_path', 'a.txt', 'a') });
  expect(await link.evaluate(listing(runs))).toBe('');
});

test("a script that a link fixes is read-only, and the console's ticket is never lent", async () => {
  const [script, ticket] = [join(home, 'job.sh'), stage.service.paths.entryFile];
  await write(script, 'true');
  const link = await (await connect('--', ...obedient, ticket)).share('act', '--fix', `/in_path="${script}"`);
  expect([await link.evaluate(reading(script)), await link.evaluate(writing(script))]).toEqual(['true', 'refused']);
  expect([existsSync(ticket), await link.evaluate(reading(ticket))]).toEqual([true, 'refused']);
});

test('credentials and a repository that the owner adds to a lent folder meanwhile are guarded too', async () => {
  const folder = await stage.folder('mkdir sub');
  const link = await (await connect('--', ...obedient, folder)).share('act');
  expect(await link.evaluate(writing(join(folder, 'sub/a')))).toBe('written');
  await stage.shell('mkdir .aws; echo key >.aws/credentials', folder);
  expect(await link.evaluate(reading(join(folder, '.aws/credentials')))).toBe('refused');
  await stage.shell('git init -q sub', folder);
  expect(await link.evaluate(writing(join(folder, 'sub/.git/hooks/pre-commit')))).toBe('refused');
});

test('a symlink that a guest puts in the place of something named leads nowhere', async () => {
  const folder = await stage.folder('mkdir sub; echo out >out.txt');
  const server = await connect('--', ...obedient);
  const planter = await server.share('act', '--folder', `/in_path=${folder}`);
  const others = [
    await server.share('look', '--fix', `/in_path=${JSON.stringify(join(folder, 'out.txt'))}`),
    await server.share('look', '--folder', `/in_path=${folder}/sub`),
  ];
  const plant = `cd '${folder}'; rm -r sub out.txt; ln -s ${work} sub; ln -s ${work}/private.txt out.txt; echo done`;
  expect(await planter.evaluate(shell(plant))).toBe('done\n');
  await stage.cli('servers', 'reconnect', server.name);
  for (const link of others) expect(await link.evaluate(reading(join(work, 'private.txt')))).toBe('refused');
});

test('a folder that is missing at the start does not look empty, and is lent once it is back', async () => {
  const folder = await stage.folder('echo here >f');
  const server = await connect('--', ...obedient, folder);
  const link = await server.share('act');
  await stage.shell(`mv '${folder}' away`);
  await stage.restart('SIGKILL');
  expect(await link.evaluate(writing(join(folder, 'lost')))).toBe('refused');
  await stage.shell(`mv away '${folder}'`);
  await expect.poll(() => link.evaluate(reading(join(folder, 'f')))).toBe('here\n');
});
