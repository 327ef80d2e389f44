import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atFileEnd, root } from '../../test/support/service.ts';

/** Runs a job, and records under this name how much longer a cheap link's slowest reply took than when idle. */
export type During = <T>(name: string, job: () => Promise<T>) => Promise<T>;

export async function startProbe(url: string, record: (name: string, milliseconds: number) => void): Promise<During> {
  const guest = fork(join(root, 'bench/support/probe-guest.js'), [url]);
  atFileEnd(() => guest.kill());
  const failed = once(guest, 'exit').then(() => Promise.reject(new Error('The probe has stopped.')));
  failed.catch(() => {});
  async function slowest(): Promise<number> {
    guest.send('slowest');
    return (await Promise.race([once(guest, 'message'), failed]))[0];
  }
  await sleep(1500);
  await slowest();
  await sleep(1000);
  const idle = await slowest();
  return async (name, job) => {
    await slowest();
    const result = await job();
    record(name, Math.max(0, (await slowest()) - idle));
    return result;
  };
}
