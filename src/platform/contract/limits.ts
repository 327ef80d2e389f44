const MiB = 1024 * 1024;
const DAY = 24 * 60 * 60;

/** Bounds that several features share. `docs/limits.md` lists them for users. */
export const limits = {
  titleLength: 80,
  maxLifeSeconds: 366 * DAY,

  bodyBytes: 4 * MiB,
  /** Of one object in a guest's request or an agent's call. */
  objectMembers: 50_000,

  /** A run ends when its tool says nothing for this long. */
  quietSeconds: 180,
  /** A run ends at this age, however much progress it reports. */
  runSeconds: 30 * 60,
  heldRequestSeconds: 25,

  resultBytes: 16 * MiB,

  agents: 100,
  pendingPerAsker: 32,
  /** More than an owner could read. */
  approvalCharacters: 256 * 1024,
  /** How long an approval can wait to be used. */
  approvedSeconds: 10 * 60,
  /** How long an agent's call waits for the owner. MCP clients give up after a minute. */
  agentWaitSeconds: 50,
} as const;

/** The lifetime ceilings: one on all runs, and one on the runs that pay for an image. */
export type CeilingName = 'execution' | 'generation';
