export const secretLimits = {
  valueBytes: 64 * 1024,
  nameLength: 128,
  usernameLength: 256,
  hosts: 50,
  whyLength: 500,
  requestSeconds: 15 * 60,
  openRequestsPerAgent: 10,
  ticketSeconds: 10 * 60,
  fetchSeconds: 45,
  replyBytes: 4 * 1024 * 1024,
} as const;

/** What an agent may do with a secret. */
export interface SecretRules {
  /** With any, no command gets the value. Each is `example.com`, `*.example.com` or `localhost:3000`. */
  hosts: string[];
  /** Unix milliseconds. */
  expiresAt: number | null;
  askEachUse: boolean;
}

export interface SecretView extends SecretRules {
  name: string;
  /** Not secret. Commands get it as `NAME_USER`. */
  username: string | null;
  setAt: number;
  /** False for a short or common value, which is masked only in the output of a command that was given it. */
  maskedEverywhere: boolean;
}

export const MARKER_START = '«secret:';
export const UNNAMED_MARKER = '•••';

export function markerFor(name: string): string {
  return `${MARKER_START}${name}»`;
}
