import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import escapeStringRegexp from 'escape-string-regexp';
import type { Coverage, Guard } from '../calls/guard.ts';
import type { JsonSchema } from '../contract/json.ts';
import type { Paths } from '../system/paths.ts';
import { wildcardSource } from '../system/wildcards.ts';
import { launchFile } from './profile.ts';
import type { Granted, HermesCommand } from './types.ts';

/** A plugin that finds a file of another format waits for the service to write it anew. */
export const MANIFEST_FORMAT = 2;
const ANSWER_SECONDS = 10;

/** What the plugin must know without asking: it reads this file at start, and again whenever it has changed. */
export interface Manifest extends Granted {
  format: number;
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

/** A coverage as regular expressions that Python and JavaScript read alike. */
export interface CoveragePattern {
  /** The guard's id. */
  guard: string;
  name: string;
  tools: string;
  mentioning?: string;
  within?: readonly string[];
  seconds: number;
}

export function patternsOf(guards: readonly Guard[], stage: 'calls' | 'results'): CoveragePattern[] {
  return guards.flatMap((guard) => {
    const coverage = guard[stage]?.();
    if (!coverage || coverage.tools.length === 0 || coverage.mentioning?.length === 0) return [];
    return { guard: guard.id, name: guard.name, ...patternOf(coverage) };
  });
}

function patternOf({
  tools,
  except = [],
  mentioning,
  matching,
  within,
  seconds = 0,
}: Coverage): Omit<CoveragePattern, 'guard' | 'name'> {
  const anyOf = (names: readonly string[]): string => `(?:${names.map(wildcardSource).join('|')})`;
  return {
    tools: `(?!${anyOf(except)}$)${anyOf(tools)}`,
    mentioning: mentioning
      ?.map(escapeStringRegexp)
      .concat(matching ?? [])
      .join('|'),
    within,
    seconds: Math.max(seconds, ANSWER_SECONDS),
  };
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
