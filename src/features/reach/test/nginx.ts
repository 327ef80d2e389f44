import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { atFileEnd, root, tempFolder } from '../../../../test/support/service.ts';
import { makeCertificate } from '../../../../test/support/stand-ins/program.ts';

/** Real nginx on the shipped config, changed only where an operator would change it. `under` is a command to run it in. */
export async function startNginx({ address, port, replicaPorts, under = [] }) {
  const folder = tempFolder();
  const { key, cert } = makeCertificate(folder, `IP:${address}`);
  const site = readFileSync(join(root, 'deploy/nginx.conf'), 'utf8')
    .replace('listen 443', `listen ${address}:${port}`)
    .replace(/\S+fullchain\.pem/, cert)
    .replace(/\S+privkey\.pem/, key)
    .replace(/127\.0\.0\.1:958([01]) /g, (_server, index) => `127.0.0.1:${replicaPorts[index]} `);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${folder}/${use};`,
  );
  // In a user namespace we are root, and there is no other user to become.
  const user = under.length > 0 ? 'user root;' : '';
  const [config, pidFile] = [join(folder, 'nginx.conf'), join(folder, 'nginx.pid')];
  writeFileSync(
    config,
    `daemon off; master_process off; ${user} pid ${pidFile}; events {}\nhttp { access_log off; ${temporary.join(' ')}\n${site}}`,
  );
  const [command, ...args] = [...under, 'nginx', '-e', join(folder, 'error.log'), '-c', config];
  const nginx = spawn(command, args, { stdio: 'inherit' });
  const exited = once(nginx, 'exit');
  atFileEnd(() => nginx.kill() && exited);
  // It writes this file once it is listening.
  await expect.poll(() => existsSync(pidFile) || nginx.exitCode !== null).toBe(true);
  if (nginx.exitCode !== null) throw new Error(readFileSync(join(folder, 'error.log'), 'utf8'));
  return { origin: new URL(`https://${address}:${port}`).origin, cert };
}
