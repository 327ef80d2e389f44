import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import crossSpawn from 'cross-spawn';
import { agentApi, findRecord, startInBackground } from '../../../platform/cli/connection.ts';
import { lineageOf } from '../../../platform/system/lineage.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import { referencedNames } from '../../../platform/vault/contract/secrets.ts';
import { commandRoutes } from '../contract/routes.ts';
import { COMMAND_LINE_AGENT, type LentSecret, variablesOf } from '../contract/secrets.ts';
import { maskerFor, passMasked } from './masked-output.ts';

/** Runs a command with secrets in its environment and its output masked. Resolves to its exit status. */
export async function runWithSecrets(paths: Paths, names: string[], words: string[], agent?: string): Promise<number> {
  const [command = '', ...args] = words;
  if (words.flatMap(referencedNames).some((name) => names.includes(name))) {
    throw new Error(`Here a secret is only in the environment. To use it in an argument, write: sh -c '… "$NAME"'`);
  }
  const secrets = await borrow(paths, names, words, agent);
  const masker = maskerFor(secrets);
  // Programs drop their colours when they write to a pipe.
  const colours = process.stdout.isTTY && !process.env.NO_COLOR && { FORCE_COLOR: '1', CLICOLOR_FORCE: '1' };
  const child = crossSpawn(command, args, {
    env: { ...colours, ...process.env, ...Object.fromEntries(variablesOf(secrets)) },
    stdio: ['inherit', 'pipe', 'pipe'],
  });
  // A terminal sends its interrupt to the command itself.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  passMasked(child.stdout as Readable, process.stdout, masker);
  passMasked(child.stderr as Readable, process.stderr, masker);
  try {
    const [code, signal] = await once(child, 'close');
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    console.error(`sharelet: ${command} ${isMissing ? 'was not found' : 'cannot be run'}.`);
    return isMissing ? 127 : 126;
  }
}

/** Through the agent's door, so that the same rules hold. The service works out from this process who is asking. */
async function borrow(paths: Paths, names: string[], words: string[], agent?: string): Promise<LentSecret[]> {
  const api = await agentApi(
    (await findRecord(paths, 'agent')) ?? (await startInBackground(paths, 'agent')),
    COMMAND_LINE_AGENT,
  );
  const command = words.map((word) => (/^[\w./:=@-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
  // A sandbox may not let it look. The service then treats it as a process that it cannot place.
  const [self] = await lineageOf(process.pid).catch(() => []);
  const runner = { pid: process.pid, started: self?.started, agent };
  const waiting = setTimeout(
    () => console.error('sharelet: waiting for approval, in the console or with "sharelet approvals".'),
    3000,
  );
  try {
    return await api(commandRoutes.borrow, { body: { names, command, runner } });
  } finally {
    clearTimeout(waiting);
  }
}
