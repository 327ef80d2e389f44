import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../service.ts';

/** A command called `name` that runs the stand-in of that name, with the files that steer and record it. */
export function standInProgram(name) {
  const folder = tempFolder();
  const file = join(folder, name);
  const script = join(import.meta.dirname, `${name}.mjs`);
  writeFileSync(file, `#!/bin/sh\nexec "${process.execPath}" "${script}" "${folder}" "$@"\n`, { mode: 0o755 });
  const record = join(folder, 'launches.jsonl');
  function plan(wishes) {
    writeFileSync(join(folder, 'plan.next'), JSON.stringify(wishes));
    renameSync(join(folder, 'plan.next'), join(folder, 'plan.json'));
  }
  plan({});
  const launches = () =>
    existsSync(record) ? readFileSync(record, 'utf8').split('\n').slice(0, -1).map(JSON.parse) : [];
  return { folder, file, plan, launches };
}

/** Writes `key.pem` and a self-signed `cert.pem`. `names` is as openssl takes it: `DNS:a.example,IP:10.0.0.1`. */
export function makeCertificate(folder, names) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=stand-in'.split(' ');
  execFileSync('openssl', [...request, '-addext', `subjectAltName=${names}`, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  });
  return { key, cert };
}

/** A process that has ended but that nobody has reaped does not count. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (error) {
    if (error.status !== 1) throw error;
    return false;
  }
}
