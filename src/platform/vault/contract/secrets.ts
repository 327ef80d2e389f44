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

/** `PATCH /secrets/NAME`, and with a value `PUT`. What is left out stays as it is. */
export interface SecretChange extends Partial<Omit<SecretRules, 'expiresAt'>> {
  value?: string;
  username?: string | null;
  lifeSeconds?: number | null;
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

/** `GET /secret-requests` */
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

export function secretPath(name: string): string {
  return `/secrets/${encodeURIComponent(name)}`;
}

/** `{{secret:NAME}}`, which stands for a value in a command, a request or a server's settings. */
export const secretReference = /\{\{\s*secret:\s*([^{}]*?)\s*\}\}/g;

export function referencedNames(text: string): string[] {
  return [...new Set(Array.from(text.matchAll(secretReference), ([, name = '']) => name))];
}

/** The name under which `sharelet secret run` enrols, and is recorded when no agent runs it. */
export const COMMAND_LINE_AGENT = 'sharelet secret run';

export const MARKER_START = '«secret:';
export const UNNAMED_MARKER = '•••';

export function markerFor(name: string): string {
  return `${MARKER_START}${name}»`;
}
