import { join } from 'node:path';
import { realPath, statOf } from '../../../platform/sandbox/paths.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { Paths } from '../../../platform/system/paths.ts';
import type { ConfinementHold, GuestReach, ServerConfinement } from '../contract/confinement.ts';
import type { Launch } from '../launch.ts';
import type { Scope } from '../toolbox.ts';
import type { AllowanceStore } from './allowances.ts';
import { homesIn } from './folders.ts';
import type { Grant } from './grant.ts';
import type { Grants } from './grants.ts';
import { holdFor, type Place, placeOf } from './holds.ts';
import type { SandboxCheck } from './sandbox-check.ts';

/** Every server can read these, and they are not the owner's. */
const systems = /^\/(usr|etc\/(ssl\/certs|pki))\//;

export interface AssessmentOptions {
  name: string;
  paths: Paths;
  allowances: AllowanceStore;
  sandbox: SandboxCheck;
  /** With its credentials hidden. It says where the server runs, until a plan shows the whole launch. */
  storedLaunch(): Launch | undefined;
}

/** Whether one server can be confined, and what each of its links is lent. It starts nothing. */
export class Assessment {
  readonly privateFolder: string;
  /** The scopes of the open links to this server's tools, by their keys. */
  scopes = new Map<string, Scope>();
  #mayWriteFolders = false;
  #linkFolders: string[] = [];
  #launch: Launch | undefined;
  #place: Place | undefined;
  #surveying: Promise<Grants> | undefined;
  #grants: Grants | undefined;

  constructor(private readonly options: AssessmentOptions) {
    this.privateFolder = join(realPath(homesIn(options.paths)), hashOf(options.name).slice(0, 16));
  }

  get place(): Place {
    if (!this.#place) {
      const launch = this.options.storedLaunch();
      this.#place = launch ? placeOf(launch) : 'unknown_launch';
    }
    return this.#place;
  }

  get confinement(): ServerConfinement {
    if (this.place === 'remote') return 'remote';
    return this.runsAsItIs || this.#obstacle() ? 'unconfined' : 'confined';
  }

  /** Whether guests' runs may go to the server as the owner runs it. */
  get runsAsItIs(): boolean {
    return this.place === 'remote' || this.options.allowances.of(this.options.name).unconfined;
  }

  get isShared(): boolean {
    return this.scopes.size > 0;
  }

  get knowsLaunch(): boolean {
    return this.#launch !== undefined;
  }

  /** Why a link with this scope, or without one every link, takes no run. */
  holdOf(scope?: Scope): ConfinementHold | undefined {
    if (this.runsAsItIs) return undefined;
    return this.#obstacle() ?? (scope || this.isShared ? this.grantFor(scope)?.hold : undefined);
  }

  /** Nothing until the launch has been surveyed. */
  reachOf(scope: Scope): GuestReach | undefined {
    const { confinement } = this;
    if (confinement !== 'confined') return { kind: confinement };
    const grant = this.grantFor(scope);
    const listed = (isWritable: boolean): string[] =>
      (grant?.paths ?? [])
        .filter(
          (each) => each.isWritable === isWritable && statOf(each.real) && (isWritable || !systems.test(each.real)),
        )
        .map(({ path }) => path);
    return grant && { kind: 'confined', read: listed(false), write: listed(true), ...grant.network };
  }

  /**
   * What a process is lent for a link's scope. Without a scope the call is an agent's, which may write even if only
   * read-only tools are shared.
   */
  grantFor(scope: Scope | undefined): Grant | undefined {
    return this.#grants?.for(scope, !scope?.isReadOnly || this.#mayWriteFolders);
  }

  /** Returns whether the scopes have changed. */
  setScopes(scopes: Scope[]): boolean {
    if (scopes.length === this.scopes.size && scopes.every(({ key }) => this.scopes.has(key))) return false;
    this.scopes = new Map(scopes.map((scope) => [scope.key, scope]));
    this.#mayWriteFolders = scopes.some(({ isReadOnly }) => !isReadOnly);
    this.#linkFolders = [...new Set(scopes.flatMap(({ folders }) => folders))];
    return true;
  }

  /** Without a launch, all that was found out is forgotten. */
  setLaunch(launch: Launch | undefined): void {
    if (!launch || hashOf(launch) !== hashOf(this.#launch)) [this.#surveying, this.#grants] = [undefined, undefined];
    [this.#launch, this.#place] = [launch, launch && placeOf(launch)];
  }

  forgetGrants(): void {
    this.#grants?.forget();
  }

  /** Reads the launch and the code that it starts, once. Resolves to nothing unless a command is known. */
  async survey(): Promise<Grants | undefined> {
    const launch = this.#launch;
    if (!launch || 'url' in launch) return undefined;
    const { name: server, paths, allowances } = this.options;
    const options = {
      server,
      paths,
      allowances,
      privateFolder: this.privateFolder,
      linkFolders: () => this.#linkFolders,
    };
    this.#surveying ??= import('./grants.ts').then(({ Grants }) => Grants.of(launch, options));
    const surveying = this.#surveying;
    try {
      const grants = await surveying;
      if (this.#surveying === surveying) this.#grants = grants;
      return grants;
    } catch (error) {
      if (this.#surveying === surveying) this.#surveying = undefined;
      throw error;
    }
  }

  #obstacle(): ConfinementHold | undefined {
    const { name, sandbox } = this.options;
    if (this.place !== 'local') return this.place === 'remote' ? undefined : holdFor(name, { reason: this.place });
    return sandbox.obstacle ? holdFor(name, { reason: 'no_sandbox', detail: sandbox.obstacle }) : undefined;
  }
}
