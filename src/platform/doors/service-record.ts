import type { Origins } from '../feature.ts';
import { sign } from '../system/keys.ts';

/**
 * What a running service leaves in its data folder: one record with the owner's key for the CLI,
 * and one whose key only enrols agents. Both keys end with the process.
 */
export interface ServiceRecord {
  pid: number;
  origins: Origins;
  key: string;
}

/** Shows a client that this port is still the service's, before the client sends it anything. */
export function proofOfService({ key, origins }: ServiceRecord, challenge: string): string {
  return sign(key, 'service-proof', `${origins.console} ${challenge}`);
}
