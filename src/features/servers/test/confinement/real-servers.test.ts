import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { atFileEnd, root } from '../../../../../test/support/service.ts';
import { installEnvironment, openHome } from './stage.ts';

const stage = await openHome({
  before: 'git config --global user.name Owner; git config --global user.email owner@example.com',
});
const { home, work, connect } = stage;
const bin = await installEnvironment(stage, 'servers');
const secret = join(home, 'private.txt');

/** One of the npm servers with its dependencies, in a project of the owner's. */
async function installPackage(name) {
  const packages = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8')).packages;
  const paths = new Set([`node_modules/@modelcontextprotocol/${name}`]);
  for (const path of paths) {
    for (const needed of Object.keys(packages[path].dependencies ?? {})) {
      const above = path
        .split('/node_modules/')
        .map((_part, index, parts) => parts.slice(0, index + 1).join('/node_modules/'));
      paths.add(
        [...above.reverse().map((each) => `${each}/`), '']
          .map((each) => `${each}node_modules/${needed}`)
          .find((each) => packages[each]),
      );
    }
  }
  const folder = await stage.folder();
  const archive = execFileSync('tar', ['-chf', '-', '--hard-dereference', ...paths], { cwd: root, maxBuffer: 1e9 });
  await stage.exec(['tar', '-xf', '-'], { cwd: folder, input: archive });
  return join(folder, `node_modules/@modelcontextprotocol/${name}/dist`);
}

test('mcp-pandoc converts text and files, and includes no file of the owner', async () => {
  const server = await connect('--', join(bin, 'mcp-pandoc'));
  const link = await server.share('convert-contents');
  expect(await link.text({ contents: '# Menu', input_format: 'markdown', output_format: 'html' })).toContain(
    '<h1 id="menu">Menu</h1>',
  );
  const include = { contents: `Before\n\n.. include:: ${secret}`, input_format: 'rst', output_format: 'markdown' };
  expect(await link.text(include)).toMatch(/^(?!.*home-private).*Before/s);

  const guest = await (
    await server.share('convert-contents', '--upload', '/input_file', '--download', '/output_file=menu.docx')
  ).guest();
  const run = await guest.run({
    input_file: await guest.upload('/input_file', 'menu.md', '# Soup'),
    output_format: 'docx',
  });
  const docx = Buffer.from(await (await guest.download(run, run.result.content.at(-1))).arrayBuffer());
  expect(execFileSync('pandoc', ['-f', 'docx', '-t', 'plain'], { input: docx, encoding: 'utf8' })).toBe('Soup\n');

  await server.allow('--unconfined');
  expect(await link.text(include)).toContain('home-private');
});

test("markitdown-mcp converts a data: URI, and neither a file of the owner's nor the console", async () => {
  const link = await (await connect('--', join(bin, 'markitdown-mcp'))).share('convert_to_markdown', '--open', '/uri');
  expect(await link.text({ uri: `data:text/html;base64,${btoa('<h1>Menu</h1><p>Soup</p>')}` })).toBe('# Menu\n\nSoup');
  for (const uri of [`file://${secret}`, stage.service.origins.console])
    expect(await link.text({ uri })).toBe('refused: tool_failed');
});

test("excel-mcp-server reads a guest's workbook, and changes one in its folder", async () => {
  const folder = await stage.folder(
    `${bin}/python -c "import openpyxl; b = openpyxl.Workbook(); b.active['A1'] = 'Soup'; b.save('menu.xlsx')"`,
  );
  const server = await connect('--', join(bin, 'excel-mcp-server'), 'stdio');
  const guest = await (await server.share('read_range', '--upload', '/path')).guest();
  const path = await guest.upload('/path', 'mine.xlsx', readFileSync(join(folder, 'menu.xlsx')));
  expect(JSON.stringify((await guest.run({ path, sheet: 'Sheet' })).result)).toContain('Soup');
  const link = await server.share('create_sheet', '--folder', `/path=${folder}`);
  expect((await link.run({ path: 'menu.xlsx', new_name: 'Drinks' })).state).toBe('succeeded');
  expect(
    await stage.shell(
      `${bin}/python -c "import openpyxl; print(openpyxl.load_workbook('menu.xlsx').sheetnames)"`,
      folder,
    ),
  ).toContain('Drinks');
});

test('mcp-server-git reads the log and commits as the owner', async () => {
  const repository = await stage.folder('git init -q .; git commit -q --allow-empty -m Begin; echo a >a; git add a');
  const server = await connect('--', join(bin, 'python'), '-m', 'mcp_server_git', '--repository', repository);
  const fix = ['--fix', `/repo_path=${JSON.stringify(repository)}`];
  expect(await (await server.share('git_log', ...fix)).text({})).toContain('Begin');
  expect((await (await server.share('git_commit', ...fix)).run({ message: 'From a guest' })).state).toBe('succeeded');
  expect(await stage.shell('git log -1 --format="%an <%ae> %s"', repository)).toBe(
    'Owner <owner@example.com> From a guest\n',
  );
});

const sqlite = join(await installEnvironment(stage, 'sqlite-server'), 'mcp-server-sqlite');
const python = (file, sql) =>
  stage.shell(
    `${bin}/python -c "import sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None); print([db.execute(each).fetchall() for each in sys.argv[2].split(';')][-1])" ${file} "${sql}"`,
    work,
  );

test('mcp-server-sqlite shares a database in WAL mode with an owner who has it open, and after that closes', async () => {
  await python('shop.db', 'pragma journal_mode = wal; create table items (name)');
  const owners = new Database(join(work, 'shop.db'));
  atFileEnd(() => owners.close());
  owners.exec("insert into items values ('owner 1')");
  const server = await connect('--', sqlite, '--db-path', 'shop.db');
  const [reader, writer] = [
    await server.share('read_query', '--open', '/query'),
    await server.share('write_query', '--open', '/query'),
  ];
  const guestSees = async () =>
    (await reader.text({ query: 'select group_concat(name) as n from items' })).split("'")[3];
  await writer.run({ query: "insert into items values ('guest 1')" });
  expect(owners.prepare('select name from items').pluck().all()).toEqual(['owner 1', 'guest 1']);
  owners.exec("insert into items values ('owner 2')");
  expect(await guestSees()).toBe('owner 1,guest 1,owner 2');

  owners.close();
  await writer.run({ query: "insert into items values ('guest 2')" });
  await python('shop.db', "insert into items values ('owner 3')");
  expect(await guestSees()).toBe('owner 1,guest 1,owner 2,guest 2,owner 3');
  await stage.restart('SIGKILL');
  expect(await python('shop.db', 'select count(*) from items')).toBe('[(5,)]\n');
  expect(await python('shop.db', 'pragma integrity_check')).toBe("[('ok',)]\n");
  expect(await guestSees()).toBe('owner 1,guest 1,owner 2,guest 2,owner 3');
});

test('a database that the owner switches to WAL mode meanwhile stays one', async () => {
  await python('plain.db', 'create table items (name)');
  const writer = await (await connect('--', sqlite, '--db-path', 'plain.db')).share('write_query', '--open', '/query');
  await writer.run({ query: "insert into items values ('before')" });
  await python('plain.db', 'pragma journal_mode = wal');
  const owners = new Database(join(work, 'plain.db'));
  atFileEnd(() => owners.close());
  owners.exec("insert into items values ('owner')");
  await writer.run({ query: "insert into items select 'after ' || count(*) from items" });
  expect(owners.prepare('select name from items').pluck().all()).toEqual(['before', 'owner', 'after 2']);
});

test('server-memory keeps one state beside its package, for links, agents and its unconfined self', async () => {
  const dist = await installPackage('server-memory');
  const server = await connect('--', 'node', join(dist, 'index.js'));
  const entity = (name) => ({ entities: [{ name, entityType: 'dish', observations: [] }] });
  const names = (text) => JSON.parse(text).entities.map(({ name }) => name);
  await stage.cli('pass', 'add', server.name);
  const agent = await stage.agent();
  const call = async (tool, input) =>
    (await agent.callTool({ name: `${server.name}__${tool}`, arguments: input })).content[0].text;

  const [writer, reader] = [await server.share('create_entities'), await server.share('read_graph')];
  await writer.run(entity('soup'));
  expect(readFileSync(join(dist, 'memory.jsonl'), 'utf8')).toContain('soup');
  await call('create_entities', entity('tea'));
  await stage.restart('SIGKILL');
  await writer.run(entity('cake'));
  expect(names(await reader.text({}))).toEqual(['soup', 'tea', 'cake']);
  await server.allow('--unconfined');
  expect(names(await reader.text({}))).toEqual(['soup', 'tea', 'cake']);
});

test('server-filesystem reads in a shared folder, and an upload in the runs folder', async () => {
  const [dist, menus] = [await installPackage('server-filesystem'), await stage.folder('echo soup >monday.txt')];
  const server = await connect('--', 'node', join(dist, 'index.js'), menus, stage.service.paths.runs);
  expect(await (await server.share('read_text_file', '--folder', `/path=${menus}`)).text({ path: 'monday.txt' })).toBe(
    'soup\n',
  );
  const guest = await (await server.share('read_text_file', '--upload', '/path')).guest();
  expect((await guest.run({ path: await guest.upload('/path', 'a.txt', 'mine') })).result.content[0].text).toBe('mine');
});
