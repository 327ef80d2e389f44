import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { atFileEnd, tempFolder } from '../../../../../test/support/service.ts';

export const GIT = 'git -c user.name=test -c user.email=test@example.invalid -c init.defaultBranch=main';

/** A real folder that holds these files. */
export function projectOf(files, parent = tempFolder()) {
  const root = join(realpathSync(parent), 'shop');
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  mkdirSync(root);
  for (const [path, content] of Object.entries(files)) write(path, content);
  return {
    root,
    write,
    read: (path) => readFileSync(join(root, path), 'utf8'),
    shell: (script) => execFileSync('sh', ['-ec', script], { cwd: root, encoding: 'utf8' }),
  };
}

/** Starts a dry run of the folder. `run` is a shell inside it, and throws if the script fails. */
export async function dryRunOf(service, { root }) {
  const { id } = await service.owner('POST', '/ghost', { root });
  async function run(script) {
    const response = await fetch(`${service.origins.console}/api/ghost/${id}/commands`, {
      method: 'POST',
      headers: { authorization: `Bearer ${service.ownerKey}`, 'content-type': 'application/json' },
      body: JSON.stringify({ command: ['sh', '-ec', script] }),
    });
    const events = (await response.text()).trim().split('\n').map(JSON.parse);
    const output = events.map(({ stdout, stderr }) => Buffer.from(stdout ?? stderr ?? '', 'base64')).join('');
    if (events.at(-1).exit !== 0) throw new Error(`${JSON.stringify(events.at(-1))} ${output}`);
    return output;
  }
  return { id, run, status: () => service.owner('GET', `/ghost/${id}`) };
}

/** A server on loopback that notes each request, and answers with what `answer` makes of its body. */
export async function startCounter(answer = () => 'reached') {
  const visits = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    visits.push({ url: request.url, headers: request.headers, body });
    response.end(answer(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, visits };
}
