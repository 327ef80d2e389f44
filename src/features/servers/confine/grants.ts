import { join, relative } from 'node:path';
import { realHome } from '../../../platform/sandbox/paths.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import type { CommandLaunch } from '../launch.ts';
import type { Scope } from '../toolbox.ts';
import type { AllowanceStore } from './allowances.ts';
import { type Grant, grantOf, standInFor } from './grant.ts';
import { isMovable, moveOut } from './state.ts';
import { type Survey, surveyOf } from './survey.ts';

/** A grant depends on which files exist, and is worked out again after this long. */
const FRESH_MILLISECONDS = 1000;

export interface GrantsOptions {
  server: string;
  paths: Paths;
  privateFolder: string;
  allowances: AllowanceStore;
  linkFolders(): string[];
}

/** What one surveyed server is lent for each link, and where its state is. */
export class Grants {
  /** By scope, without and with the right to write folders. */
  readonly #known = [new Map<string | undefined, Grant>(), new Map<string | undefined, Grant>()] as const;
  #knownUntil = 0;
  /** State that could not be moved is looked at only once. */
  readonly #unmovable = new Set<string>();

  private constructor(
    readonly survey: Survey,
    private readonly options: GrantsOptions,
  ) {}

  static async of(launch: CommandLaunch, options: GrantsOptions): Promise<Grants> {
    return new Grants(await surveyOf(launch), options);
  }

  /** Without a scope, it is an agent's. */
  for(scope: Scope | undefined, mayWriteFolders: boolean): Grant {
    const { server, allowances, linkFolders } = this.options;
    if (performance.now() > this.#knownUntil) this.forget();
    const known = this.#known[mayWriteFolders ? 1 : 0];
    const grant =
      known.get(scope?.key) ??
      grantOf({
        ...this.options,
        linkFolders: linkFolders(),
        scope,
        mayWriteFolders,
        survey: this.survey,
        allowed: allowances.of(server),
      });
    known.set(scope?.key, grant);
    return grant;
  }

  forget(): void {
    for (const known of this.#known) known.clear();
    this.#knownUntil = performance.now() + FRESH_MILLISECONDS;
  }

  /** State that the server has begun in a private folder, each with the place where it would have been. */
  newState(): [from: string, to: string][] {
    const { state, workingFolders } = this.survey;
    const { privateFolder, allowances, server } = this.options;
    const places = [...new Set([realHome(), ...workingFolders])].flatMap((real) => {
      const standIn = standInFor(privateFolder, real);
      const found = [...(real === realHome() ? state.inHome(standIn) : []), ...state.inWorkingFolder(standIn)];
      return [...new Set(found)].map((from): [string, string] => [from, join(real, relative(standIn, from))]);
    });
    return places.filter(([from, to]) => {
      if (this.#unmovable.has(from) || allowances.of(server).hide.includes(to)) return false;
      const verdict = isMovable(from, to);
      if (verdict === 'never') this.#unmovable.add(from);
      return verdict === 'now';
    });
  }

  /** Moves that state out, so that it is one with what the server has unconfined. No process of it may be running. */
  async moveStateOut(): Promise<void> {
    const { allowances, server } = this.options;
    for (const [from, to] of this.newState()) {
      this.#unmovable.add(from);
      await moveOut(from, to);
      await allowances.change(server, { add: { write: [to] } }, 'service');
    }
    this.forget();
  }
}
