import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHermes } from '../../../../../test/support/hermes.ts';
import { startService, tempFolder } from '../../../../../test/support/service.ts';
import { projectOf } from './project.ts';

const home = tempFolder();
const service = await startService({ env: { HOME: home, GHOST_RUN_AI: '1' } });
const hermes = await createHermes({ service, env: { HOME: home } });
const project = projectOf({
  '.env': 'PORT=3000\nDB_PASS=swordfish\n',
  'notes.txt': 'port 3000\nsign in with swordfish\n',
});
const notes = join(project.root, 'notes.txt');
const session = await hermes.open({ cwd: project.root });
await hermes.run(['ghost', 'on', '--root', project.root]);

test("a project's .env reaches no model from a dry run, and survives an edit", async () => {
  const { results } = await hermes.chat([
    ['terminal', { command: 'cut -d= -f2 .env', workdir: project.root }],
    ['read_file', { path: notes }],
    ['write_file', { path: notes, content: 'port 4000\nsign in with «secret:DB_PASS»\n' }],
    ['patch', { mode: 'replace', path: notes, old_string: 'port 3000', new_string: 'port 4000' }],
  ]);
  expect(results[0]).toContain('3000\\n«secret:DB_PASS»');
  expect(results[1]).toContain('sign in with «secret:DB_PASS»');
  expect(results[2]).toContain('would destroy');
  expect(await session.slash('/ghost diff')).toContain('+port 4000\n sign in with «secret:DB_PASS»');

  const [{ id }] = await service.owner('GET', '/ghost');
  hermes.model.reply = () => '{"0": "Fine."}';
  await service.owner('POST', `/ghost/${id}/notes`);
  expect(JSON.stringify(hermes.model.requests.at(-1))).toContain('sign in with «secret:DB_PASS»');
  expect(JSON.stringify(hermes.model.requests)).not.toContain('swordfish');

  const { changes } = await service.owner('GET', `/ghost/${id}/changes`);
  await service.owner('POST', `/ghost/${id}/apply`, { changes: changes.map((change) => ({ id: change.id })) });
  expect(project.read('notes.txt')).toBe('port 4000\nsign in with swordfish\n');
});
