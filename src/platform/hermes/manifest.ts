import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JsonSchema } from '../contract/json.ts';
import type { Paths } from '../system/paths.ts';
import type { CoveragePattern } from './guards.ts';
import { launchFile } from './profile.ts';
import type { Granted, HermesCommand } from './types.ts';

/** What the plugin must know without asking: it reads this file at start, and again whenever it has changed. */
export interface Manifest extends Granted {
  /** The folder of the profile that this service belongs to. */
  home: string;
  /** The plugin started this service, and starts it again if it crashes. */
  endsWithHermes: boolean;
  tools: { name: string; description: string; parameters: JsonSchema }[];
  /** Those of the tools that only Hermes gets. */
  pluginTools: string[];
  commands: Omit<HermesCommand, 'run'>[];
  calls: CoveragePattern[];
  results: CoveragePattern[];
  /** Every request to a model, and what Hermes stores, must be masked first. */
  masksTexts: boolean;
  guidance: string;
}

export function manifestFile({ stateDir }: Paths): string {
  return join(stateDir, 'hermes.json');
}

/** The profile that this data folder is in, or else one that has used it and is still there. */
export function rememberedHome(paths: Paths): string | undefined {
  const above = join(paths.dataDir, '..', '..');
  if (dirname(launchFile(above)) === paths.dataDir) return above;
  if (!existsSync(manifestFile(paths))) return undefined;
  const { home }: Manifest = JSON.parse(readFileSync(manifestFile(paths), 'utf8'));
  return existsSync(home) ? home : undefined;
}
