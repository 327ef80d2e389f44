export interface ServiceStatus {
  version: string;
  pid: number;
  dataDir: string;
  /** Where the owner's one-time entry address is kept. */
  entryFile: string;
  console: string;
  guest: string;
}

/** The topics that changed after the version which the caller had seen. */
export interface ChangeReport {
  version: number;
  topics: string[];
}
