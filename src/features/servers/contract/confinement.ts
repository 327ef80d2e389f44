/** How a guest's run on a server would be made. */
export type ServerConfinement = 'confined' | 'unconfined' | 'remote';

/** `public`: any public address, and the named hosts. `listed`: only the hosts that the owner has allowed. */
export type NetworkMode = 'public' | 'listed' | 'none';

export const allowanceLists = ['read', 'write', 'hosts', 'hide'] as const;
export type AllowanceList = (typeof allowanceLists)[number];

/** What the owner has added to a server's confinement, or taken from it. Paths are absolute. */
export interface Allowances extends Record<AllowanceList, string[]> {
  network: NetworkMode;
  unconfined: boolean;
}

/** `POST /servers/<name>/allowances`. It names only what changes, so a stale page can undo nothing. */
export interface AllowanceChange extends Partial<Pick<Allowances, 'network' | 'unconfined'>> {
  add?: Partial<Record<AllowanceList, string[]>>;
  remove?: Partial<Record<AllowanceList, string[]>>;
}

export const allowanceLimits = { entries: 100, blocked: 20 } as const;

/** Something that confinement kept from a server, which then failed. */
export interface Blocked {
  /** The list that would allow it. */
  kind: 'read' | 'write' | 'hosts';
  target: string;
  during: 'start' | 'trial' | 'run';
  /** Whether one click may allow it. Never for what a guest could have chosen, credentials or Sharelet's data. */
  isOffered: boolean;
}

/** Why a server takes no guest's run until the owner has decided. */
export type ConfinementHold = {
  message: string;
} /** Nothing can confine it, so it must be marked as unconfined. `detail` has the remedy for `no_sandbox`. */ & (
  | { reason: 'no_sandbox' | 'loopback' | 'container' | 'unknown_launch'; detail?: string }
  /**
   * Each path must be allowed or hidden. `home`: the whole home folder is named. `state`: the server keeps something
   * there. `credentials`: a folder of credentials is named, which no click may allow.
   */
  | { reason: 'home' | 'state' | 'credentials'; paths: string[] }
);

/** What a guest's run on one link can reach. */
export type GuestReach =
  /** `bundled` is Sharelet's own code, and `hermes` a plugin's tool, which runs inside Hermes. */
  | { kind: 'remote' | 'unconfined' | 'bundled' | 'hermes' }
  | { kind: 'confined'; read: string[]; write: string[]; isPublicOpen: boolean; hosts: string[] };

/** The same in one English sentence. */
export function reachSentence(reach: GuestReach): string {
  if (reach.kind !== 'confined') return sentences[reach.kind];
  const list = (items: string[]): string => new Intl.ListFormat('en').format(items);
  const { read, write, isPublicOpen, hosts } = reach;
  const places = [...(isPublicOpen ? ['the public internet'] : []), ...hosts];
  const abilities = [
    ...(read.length > 0 ? [`read ${list(read)}`] : []),
    ...(write.length > 0 ? [`change ${list(write)}`] : []),
    ...(places.length > 0 ? [`reach ${list(places)}`] : []),
  ];
  return abilities.length > 0
    ? `A guest's run can ${list(abilities)}, and nothing else of yours.`
    : "A guest's run can reach none of your files, and no network.";
}

const sentences = {
  remote: "A guest's run happens on a remote server, with the account that you gave it.",
  unconfined: "A guest's run is not confined: it can reach all that you can.",
  bundled: "A guest's run uses Sharelet's own code, which works only on what the guest gives it.",
  hermes: "This tool runs inside Hermes and is not confined: a guest's run can reach all that Hermes can.",
};

/** Says in English what confinement kept from a server. `when` ends the sentence, as in " in a run". */
export function blockedSentence(blocked: Pick<Blocked, 'kind' | 'target'>[], when = ''): string {
  const verbs = { read: 'reading', write: 'writing to', hosts: 'reaching' };
  const attempts = blocked.map(({ kind, target }) => `${verbs[kind]} ${target}`);
  return `Confinement kept the server from ${attempts.join(', ')}${when}.`;
}
