/** `GET /api/ghost/:id/notes` reads them, and `POST` asks for those that are missing. Their topic is `dry-run-notes`. */
export interface ModelNotes {
  /** Whether the service runs with `GHOST_RUN_AI=1`. */
  enabled: boolean;
  /** By change id. */
  notes: Record<string, string>;
}

export const noteLimits = { files: 40, diffCharacters: 1200, noteCharacters: 400, seconds: 60 } as const;
