import { realpathSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { type Context, contextOf } from '../../../platform/cli/context.ts';
import type { Client } from '../../../platform/contract/client.ts';
import { isInside } from '../../../platform/system/is-inside.ts';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';

export interface Located {
  context: Context;
  api: Client;
  /** `--root`, or the current folder. */
  folder: string;
  run: DryRun | undefined;
}

export interface Found extends Located {
  run: DryRun;
  /** Those of its routes. */
  params: { id: string };
}

/** The dry run of the folder, or of the nearest one above it. */
export async function locate(command: Command): Promise<Located> {
  const { root = '.', id } = command.optsWithGlobals<{ root?: string; id?: string }>();
  const context = contextOf(command);
  const folder = realFolder(root);
  const api = await context.service();
  const all = await api(dryRunRoutes.list);
  const around = all.filter((run) => (id ? run.id === id : isInside(run.root, folder)));
  const lasting = around.filter(({ ended }) => !ended);
  const above = (lasting.length > 0 ? lasting : around).sort((a, b) => b.root.length - a.root.length);
  const nearest = above.filter((run) => run.root === above[0]?.root);
  const run = nearest.length === 1 ? nearest[0] : nearest.find(({ scope }) => !scope);
  if (!run && nearest.length > 0) {
    const choices = nearest.map((each) => `\n  --id ${each.id}  ${each.agent?.name ?? ''} ${each.scope}`);
    throw new Error(`${nearest[0]?.root} has several dry runs. Choose one:${choices.join('')}`);
  }
  return { context, api, folder, run };
}

export async function find(command: Command): Promise<Found> {
  const { run, ...located } = await locate(command);
  if (!run) throw new Error(`${located.folder} has no dry run. Begin one with "sharelet ghost on".`);
  return { ...located, run, params: { id: run.id } };
}

function realFolder(given: string): string {
  if (!statSync(given, { throwIfNoEntry: false })) return resolve(given);
  try {
    return realpathSync.native(given);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    // An apply or an undo can remove the folder that it was typed in.
    throw new Error('The current folder has been deleted. Change to the project with cd, and try again.');
  }
}

/** The current folder, unless one above it has a dry run, which a second one inside it would shadow. */
export async function rootToSwitchOn(api: Client): Promise<string> {
  const here = process.cwd();
  const above = (await api(dryRunRoutes.list)).filter(
    ({ root, scope, ended }) => !scope && !ended && isInside(root, here),
  );
  return above.sort((a, b) => b.root.length - a.root.length)[0]?.root ?? here;
}

/** Typed paths count from the current folder if that is in the project, and otherwise from its root. */
export function pathsInRoot(root: string, typed: string[]): string[] {
  const from = isInside(root, process.cwd()) ? process.cwd() : root;
  return typed.map((path) => relative(root, resolve(from, path)));
}
