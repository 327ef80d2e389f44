const MiB = 1024 * 1024;
const DAY = 24 * 60 * 60;

/** `docs/limits.md` lists these for users. */
export const linkLimits = {
  descriptionLength: 500,
  runs: 1_000_000,
  minLifeSeconds: 1,
  ratePerMinute: 1_000_000,
  parallel: 64,
  namedLinksAtOnce: 200,

  bodySeconds: 30,
  inputDepth: 64,
  /** Objects and lists in one input. */
  inputHolders: 100_000,
  /** Request bodies that are still arriving, per link. */
  arrivingBytesPerLink: 64 * MiB,
  /** Results that guests are still reading, per link. */
  leavingBytesPerLink: 64 * MiB,

  /** Refused requests of one link, or of all who have none. */
  refusalsAtOnce: 2000,
  refusalsPerSecond: 200,
  /** A body that starts no run counts as one more refusal for each of these. */
  bytesPerRefusal: 8 * 1024,

  queuedPerLink: 500,
  queuedBytesPerLink: 32 * MiB,
  queuedInAll: 5_000,
  queuedBytesInAll: 256 * MiB,
  runningInAll: 256,
  storedResultBytes: 512 * MiB,
} as const;

export const linkDefaults = {
  runsLimit: 20,
  lifeSeconds: 7 * DAY,
  ratePerMinute: 60,
  parallel: 4,
} as const;

/** `docs/inputs.md` and `docs/files.md` list these for users. */
export const inputLimits = {
  /** Checking one input against its schema. */
  checkSeconds: 1,
  /** How long a link then takes no input. */
  restSeconds: 10,
  fileBytes: 50 * MiB,
  /** A file that reaches the tool as base64, which makes it a third larger and is held in memory. */
  inlineFileBytes: 7 * MiB,
  /** The most that an owner can allow for one file. */
  largestFileBytes: 1024 * MiB,
  /** Uploads, downloads and paths within a folder, together. */
  pathsPerRun: 200,
  /** All the base64 files of one run. */
  inlineBytesPerRun: 32 * MiB,
} as const;

/** `docs/files.md` lists these for users. */
export const fileLimits = {
  /** Uploads that are arriving, waiting for a run or in use by one. */
  uploadsPerLink: 200,
  uploadBytesPerLink: 1024 * MiB,
  uploadBytesInAll: 4096 * MiB,
  arrivingPerLink: 64,
  /** An upload must bring this many bytes in each stretch of this many seconds. */
  paceBytes: 32 * 1024,
  paceSeconds: 30,
  unclaimedSeconds: 30 * 60,

  downloadsPerRun: 200,
  /** Older downloads make room for newer ones. One run's must fit its link's share. */
  downloadBytesPerLink: 1024 * MiB,
  downloadBytesInAll: 4096 * MiB,
};

export type FileLimits = typeof fileLimits;
