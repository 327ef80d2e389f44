const MiB = 1024 * 1024;
const DAY = 24 * 60 * 60;

/** Bounds on links and runs. `docs/limits.md` lists them for users. */
export const limits = {
  titleLength: 80,
  descriptionLength: 500,
  runs: 1_000_000,
  minLifeSeconds: 1,
  maxLifeSeconds: 366 * DAY,
  ratePerMinute: 1_000_000,
  parallel: 64,
  namedLinksAtOnce: 200,

  bodyBytes: 4 * MiB,
  bodySeconds: 30,
  inputDepth: 64,
  /** Objects and lists in one input. */
  inputHolders: 100_000,
  /** Request bodies that are still arriving, per link. */
  arrivingBytesPerLink: 64 * MiB,
  /** Results that guests are still reading, per link. */
  leavingBytesPerLink: 64 * MiB,

  queuedPerLink: 500,
  queuedBytesPerLink: 32 * MiB,
  queuedInAll: 5_000,
  queuedBytesInAll: 256 * MiB,
  runningInAll: 256,
  /** A run ends when its tool says nothing for this long. */
  quietSeconds: 180,
  /** A run ends at this age, however much progress it reports. */
  runSeconds: 30 * 60,
  heldRequestSeconds: 25,

  resultBytes: 16 * MiB,
  storedResultBytes: 512 * MiB,

  agents: 100,
  pendingPerAsker: 32,
  /** More than an owner could read. */
  approvalCharacters: 256 * 1024,
  /** How long an approval can wait to be used. */
  approvedSeconds: 10 * 60,
  /** How long an agent's call waits for the owner. MCP clients give up after a minute. */
  agentWaitSeconds: 50,
} as const;

export const linkDefaults = {
  runsLimit: 20,
  lifeSeconds: 7 * DAY,
  ratePerMinute: 60,
  parallel: 4,
} as const;
