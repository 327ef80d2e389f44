import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'yaml';
import { atFileEnd } from './service.ts';

/** Hermes's real gateway, with a chat platform on loopback. `heard` holds all that it sent to the chats. */
export async function startGateway(hermes, { cwd = hermes.folder } = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atFileEnd(() => void server.close());
  cpSync(join(import.meta.dirname, 'stand-ins/chat_platform'), join(hermes.home, 'plugins/loopchat'), {
    recursive: true,
  });
  appendFileSync(join(hermes.home, '.env'), `LOOPCHAT_PORT=${server.address().port}\nLOOPCHAT_USERS=owner\n`);
  const config = parse(readFileSync(join(hermes.home, 'config.yaml'), 'utf8'));
  hermes.configure({
    ...config,
    plugins: { ...config.plugins, enabled: [...config.plugins.enabled, 'loopchat'] },
    platforms: { loopchat: { enabled: true } },
    terminal: { ...config.terminal, cwd },
  });

  const gateway = hermes.start(['gateway', 'run'], { cwd });
  const first = await Promise.race([once(server, 'connection'), gateway.ended]);
  if (!Array.isArray(first)) throw new Error(`The gateway ended: ${first.stdout}${first.stderr}`);
  const [socket] = first;
  const heard = [];
  createInterface({ input: socket })
    .on('line', (line) => heard.push(JSON.parse(line)))
    .on('error', () => {});
  return {
    ...gateway,
    heard,
    heardIn: (chat) => heard.flatMap((each) => (each.chat === chat ? each.text : [])).join('\n'),
    /** `more` holds further fields of Hermes's message, such as `reply_to_text`. */
    say: (chat, text, more = {}) => socket.write(`${JSON.stringify({ chat, text, ...more })}\n`),
  };
}
