import { MAX_VALUE_BYTES } from '../../../platform/vault/contract/secret-values.ts';

export const secretLimits = {
  valueBytes: MAX_VALUE_BYTES,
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
  /** Agents can list its name. */
  listed: boolean;
  /** It is kept only to be masked, and is lent to nothing. */
  maskOnly: boolean;
}

export interface SecretView extends SecretRules {
  name: string;
  /** Not secret. Commands get it as `NAME_USER`. */
  username: string | null;
  setAt: number;
  /** False for a short or common value, which is masked only in the output of a command that was given it. */
  maskedEverywhere: boolean;
}

export function hasExpired({ expiresAt }: Pick<SecretRules, 'expiresAt'>, now = Date.now()): boolean {
  return expiresAt !== null && expiresAt <= now;
}

/** An agent's open request for a secret, as its page shows it. */
export interface SecretRequest {
  name: string;
  agent: string;
  why: string;
  hosts: string[];
  replaces: boolean;
  expiresAt: number;
  /** What the page encrypts to. */
  publicKey: string;
}

export interface SecretRequests {
  /** Whether their links use the public address. */
  fromAnywhere: boolean;
  open: (SecretRequest & { url: string })[];
}

/** A secret as a permitted command gets it. */
export interface LentSecret {
  name: string;
  value: string;
  username: string | null;
}

/** The environment variables that a command gets for these secrets. */
export function variablesOf(secrets: LentSecret[]): [string, string][] {
  return secrets.flatMap(({ name, value, username }): [string, string][] =>
    username === null
      ? [[name, value]]
      : [
          [name, value],
          [`${name}_USER`, username],
        ],
  );
}

/** The name under which `sharelet secret run` enrols, and is recorded when no agent runs it. */
export const COMMAND_LINE_AGENT = 'sharelet secret run';
