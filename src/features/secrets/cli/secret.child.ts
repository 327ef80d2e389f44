// What a Hermes command that names a secret starts with. A program of its own, since it must start quickly.

import { agentApi, findRecord } from '../../../platform/cli/connection.ts';
import { messageOf } from '../../../platform/contract/errors.ts';
import { pathsIn } from '../../../platform/system/paths.ts';
import { commandRoutes } from '../contract/routes.ts';
import { variablesOf } from '../contract/secrets.ts';
import { maskerFor, passMasked } from './masked-output.ts';

/** Writes each value, ended by a NUL, for the shell's `read`. */
async function redeem(dataDir = '', ticket = ''): Promise<void> {
  const record = await findRecord(pathsIn(dataDir), 'agent');
  if (!record) throw new Error('The service cannot be reached from here.');
  const secrets = await (await agentApi(record, 'Hermes'))(commandRoutes.redeem, { body: { ticket } });
  for (const [, value] of variablesOf(secrets)) process.stdout.write(`${value}\0`);
}

function mask(names: string[]): void {
  passMasked(process.stdin, process.stdout, maskerFor(names.map((name) => ({ name, value: process.env[name] ?? '' }))));
}

const [job, ...words] = process.argv.slice(2);
try {
  if (job === 'mask') mask(words);
  else await redeem(...words);
} catch (error) {
  console.error(`sharelet: The command was not run, as it did not get its secret. ${messageOf(error)}`);
  process.exitCode = 1;
}
