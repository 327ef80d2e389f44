import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { atFileEnd } from '../service.ts';
import { makeCertificate } from './program.ts';

/** Stands for the DNS of `names`: one port that leads to the program's newest launch, whatever name it was given. */
export async function edgeFor(program, names) {
  const ca = readFileSync(makeCertificate(program.folder, `DNS:${names}`).cert);
  const front = createServer((guest) => {
    const port = program.launches().findLast((launch) => launch.port)?.port;
    if (port) pipeline(guest, connect(port, '127.0.0.1'), guest, () => {});
    else guest.destroy();
  }).listen(0, '127.0.0.1');
  await once(front, 'listening');
  atFileEnd(() => front.close());
  const { port } = front.address();

  return {
    chromium: { hostRules: [`MAP ${names} 127.0.0.1:${port}`], args: ['--ignore-certificate-errors'] },
    /** Calls a public address without looking it up. */
    async request(url, { method = 'GET', headers = {}, body } = {}) {
      const { host, hostname, pathname, search } = new URL(url);
      const target = { host: '127.0.0.1', port, servername: hostname, ca, agent: false, path: pathname + search };
      const sent = https.request({ ...target, method, headers: { host, ...headers } }).end(body);
      const [reply] = await once(sent, 'response');
      return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
    },
  };
}
