import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import type { Client } from '../contract/client.ts';
import { stringifyExact } from '../contract/exact-numbers.ts';
import { currentProfileData, dataDirOf, homeOfProfile } from '../hermes/profile.ts';
import { defaultDataDir, type Paths, pathsIn } from '../system/paths.ts';
import { findOrStartService } from './connection.ts';

/** What every command has to work with. */
export interface Context {
  paths: Paths;
  json: boolean;
  /** The owner's API. Starts the service in the background if none is running. */
  service(): Promise<Client>;
  /** Prints `value` under `--json`, and otherwise the text for people. */
  print(value: unknown, text: string): void;
  /** Always no where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean>;
}

/** Reads the global flags of a command that is being run. */
export function contextOf(command: Command): Context {
  const {
    dataDir,
    profile,
    json = false,
  } = command.optsWithGlobals<{ dataDir?: string; profile?: string; json?: boolean }>();
  if (profile && command.getOptionValueSourceWithGlobals('dataDir') === 'cli') {
    throw new Error('Give either --data-dir or --profile.');
  }
  const paths = pathsIn(
    profile ? dataDirOf(homeOfProfile(profile)) : dataDir || currentProfileData() || defaultDataDir(),
  );
  return {
    paths,
    json,
    service: () => findOrStartService(paths),
    print: (value, text) => console.log(json ? stringifyExact(value) : inert(text)),
    async confirm(question) {
      if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
      const terminal = createInterface({ input: process.stdin, output: process.stderr });
      const answer = await terminal.question(`${inert(question)} [y/N] `).finally(() => terminal.close());
      return /^y(es)?$/i.test(answer.trim());
    },
  };
}

/** Replaces control characters, so that text from a tool or an agent cannot steer the terminal. */
export function inert(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

/** Lines up rows in columns. The first row sets how many there are. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
