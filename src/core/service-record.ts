import type { Origins } from './feature.ts';
import { sign } from './keys.ts';

/** What a running service leaves in its data folder for the CLI. The key ends with the process. */
export interface ServiceRecord {
  pid: number;
  origins: Origins;
  ownerKey: string;
}

/** Shows a client that this port is still the service's, before the client sends it anything. */
export function proofOfService({ ownerKey, origins }: ServiceRecord, challenge: string): string {
  return sign(ownerKey, 'service-proof', `${origins.console} ${challenge}`);
}
