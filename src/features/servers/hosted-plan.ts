import { dirname, join } from 'node:path';
import { readConfig, resolveEntry } from './configs/index.ts';
import { secretsInFile } from './confine/file-secrets.ts';
import { serverLimits } from './contract/servers.ts';
import type { HostedServer } from './hosted.ts';
import { credentialsOf } from './identity.ts';
import type { Plan } from './launch.ts';

/** How to start the guests' copy of one of Hermes's servers, from its config file as it is now. */
export function planHosted({ config: { file, entry: key }, identity, addedTools, asHostStarts }: HostedServer): Plan {
  const config = readConfig(file);
  const entry = config.entries.find((candidate) => candidate.key === key);
  if (!entry) throw new Error(`${config.file} no longer has a server named "${key}".`);
  const { launch: written, credentials, fromFiles, missing, startSeconds } = resolveEntry(config, entry, new Map());
  if (missing.length > 0 && !('url' in written)) {
    throw new Error(
      `Its copy for guests needs ${missing.map(({ name }) => name).join(', ')}. Put that in the profile's .env.`,
    );
  }
  const { cwd } = entry.written;
  const launch = 'url' in written ? written : asHostStarts(written, typeof cwd === 'string' ? cwd : '');
  // A key in the profile's .env is one under any name.
  const inDotenv = secretsInFile(join(dirname(file), '.env')).filter((value) =>
    Object.values(fromFiles).includes(value),
  );
  return {
    launch,
    identity,
    credentials: [...credentials, ...inDotenv, ...credentialsOf(launch)],
    startSeconds: startSeconds ?? serverLimits.startSeconds,
    addedTools,
  };
}
