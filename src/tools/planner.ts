import type { JsonObject } from '../protocol/json.ts';
import { serverLimits } from '../protocol/servers.ts';
import type { Credentials } from './credentials.ts';
import { type Digest, identityOf, secretsOf } from './identity.ts';
import type { Launch, Plan } from './launch.ts';
import type { ServerRecord } from './saved-servers.ts';

/** Turns a saved server into what a start needs. */
export class Planner {
  constructor(
    private readonly credentials: Credentials,
    readonly digest: Digest,
  ) {}

  async read(record: ServerRecord): Promise<{ identity: JsonObject }> {
    return record;
  }

  async plan(record: ServerRecord): Promise<Plan> {
    const launch = this.credentials.of<Launch>(record.name, 'launch').get();
    if (!launch) throw new Error('Its saved settings are missing. Connect it again.');
    return {
      launch:
        'url' in launch || !record.searchPath ? launch : { ...launch, env: { PATH: record.searchPath, ...launch.env } },
      identity: identityOf(launch, this.digest),
      secrets: secretsOf(launch),
      startSeconds: record.startSeconds ?? serverLimits.startSeconds,
    };
  }
}
