import type { Command } from 'commander';
import type { Client } from './contract/client.ts';
import type { Feature } from './feature.ts';
import type { ServiceOptions } from './options.ts';
import type { Finding } from './overview/contract/overview.ts';
import type { Ability, Basics, Platform } from './platform.ts';
import type { Migration } from './store/migrations.ts';
import type { Paths } from './system/paths.ts';

/** Some commands of the CLI. Their code loads only when one of `names` is typed, or help is asked for. */
export interface Commands {
  names: readonly string[];
  load(): Promise<{ addCommands(program: Command, features: readonly FeatureDefinition[]): void }>;
}

/** What `sharelet doctor` and `sharelet backup` ask of a feature. It runs in the command, with or without a service. */
export interface Upkeep {
  /** What is wrong on disk. It changes nothing. `hasStore`: there is a store that can be read, but maybe not migrated. */
  findings?(paths: Paths, hasStore: boolean): Finding[] | Promise<Finding[]>;
  /** Copies its own files. The target has its store by then, migrated. Returns a sentence for each thing left out. */
  backUp?(source: Paths, target: Paths): Promise<string[]>;
}

/** What a feature may ask in order to tell whether it has anything stored. */
export type Stored = Pick<Basics, 'store' | 'setting' | 'paths'> & { hasSecrets: boolean; options: ServiceOptions };

type Needs = Record<string, { load(): Promise<unknown> }>;
type ApiOf<Definition> = Definition extends FeatureDefinition<Ability, Needs, infer Api> ? Api : never;

/** All that is known of a feature before its code is loaded. Every program reads it, so it imports next to nothing. */
export interface FeatureDefinition<Uses extends Ability = Ability, Needed extends Needs = Needs, Api = unknown> {
  /** The name of its folder. */
  name: string;
  /** Where its routes and sockets begin on the console's listener, such as `/api/bell`. A request there loads it. */
  paths?: readonly string[];
  /** The same on the guests' listeners. */
  guestPaths?: readonly string[];
  /** The name of its agent tools in `sharelet features` and `sharelet mcp --only`. */
  toolGroup?: string;
  /**
   * Besides, it loads when an agent may want its tools (Hermes too), when a Hermes profile is served, at the first notice, or when
   * something needs the public address.
   */
  loadsFor?: readonly ('agents' | 'hermes' | 'notices' | 'address')[];
  /** If so, it loads as the service starts. It must hold whenever one of its guards could act on another feature's tool. */
  isInUse?(stored: Stored): boolean;
  /** Run in order, each once, as the service starts. */
  migrations?: readonly Migration[];
  commands?: Commands;
  /** Runs in `sharelet mcp`, each time it connects and before any call. `api` is the agent's door. */
  onMcpConnect?(api: Client): Promise<void>;
  /** Runs in `sharelet start`, for flags that are saved elsewhere. Those that were typed win. */
  startFlags?(paths: Paths, typed: Partial<ServiceOptions>): Promise<Partial<ServiceOptions>>;
  /** Runs in `sharelet status`, and gives what it adds to the JSON and to the table. */
  status?(api: Client): Promise<{ facts: object; row: [string, string] }>;
  upkeep?(): Promise<Upkeep>;
  /** What the ids of its vault slots start with, where that is not its name. It can open no others. */
  slotPrefix?: string;
  uses?: readonly Uses[];
  /** The features whose `api` it gets. They load first. */
  needs?: Needed;
  load(): Promise<{
    createFeature(
      platform: Platform<NoInfer<Uses>>,
      needed: NoInfer<{ [Name in keyof Needed]: ApiOf<Needed[Name]> }>,
    ): Feature & { api?: Api };
  }>;
}

/** Checks that a feature's code asks for no more than its definition names. */
export function defineFeature<Uses extends Ability = never, Needed extends Needs = Record<never, never>, Api = never>(
  definition: FeatureDefinition<Uses, Needed, Api> & {
    load(): Promise<{ createFeature: (platform: Platform<NoInfer<Uses>>, needed: never) => unknown }>;
  },
): FeatureDefinition<Uses, Needed, Api> {
  return definition;
}
