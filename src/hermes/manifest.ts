import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HermesCommand } from '../core/hermes.ts';
import type { Paths } from '../core/paths.ts';
import type { JsonSchema } from '../protocol/json.ts';
import type { CoveragePattern } from './guards.ts';

/** What the plugin must know without asking: it reads this file at start, and again whenever it has changed. */
export interface Manifest {
  /** The folder of the profile that this service belongs to. */
  home: string;
  tools: { name: string; description: string; parameters: JsonSchema }[];
  commands: Omit<HermesCommand, 'run'>[];
  calls: CoveragePattern[];
  results: CoveragePattern[];
}

export function manifestFile({ stateDir }: Paths): string {
  return join(stateDir, 'hermes.json');
}

/** The profile that has used this data folder, if one has and is still there. */
export function rememberedHome(paths: Paths): string | undefined {
  if (!existsSync(manifestFile(paths))) return undefined;
  const { home }: Manifest = JSON.parse(readFileSync(manifestFile(paths), 'utf8'));
  return existsSync(home) ? home : undefined;
}
