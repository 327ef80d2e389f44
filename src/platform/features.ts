import type { Logger } from 'pino';
import { messageOf } from './contract/errors.ts';
import type { FeatureDefinition } from './definition.ts';
import type { Feature, Origins } from './feature.ts';
import type { Finding } from './overview/contract/overview.ts';
import type { Platform } from './platform.ts';

type Loaded = Feature & { api?: unknown };
type Reason = NonNullable<FeatureDefinition['loadsFor']>[number];

/** Loads each feature when it is first used, and takes those that are loaded through start and stop. */
export class Features {
  readonly #loading = new Map<FeatureDefinition, Promise<Loaded>>();
  /** In the order of loading, in which a feature follows all that it needs. */
  readonly #loaded = new Map<FeatureDefinition, Loaded>();
  readonly #listeners: ((feature: Feature) => void)[] = [];
  readonly #failures = new Map<FeatureDefinition, unknown>();
  #listed: Feature[] = [];
  #origins: Origins | undefined;
  #isStopped = false;

  constructor(
    readonly definitions: readonly FeatureDefinition[],
    private readonly platformFor: (definition: FeatureDefinition) => Promise<Platform<never>>,
    private readonly log: Logger,
  ) {}

  /** In the order of the list of features, whenever each was loaded. That is the order of their guards. */
  loaded(): readonly Feature[] {
    return this.#listed;
  }

  /** The loaded features that have agent tools, each with the name of their group. */
  toolGroups(): { group: string; feature: Feature }[] {
    return this.definitions.flatMap((definition) => {
      const [group, feature] = [definition.toolGroup, this.#loaded.get(definition)];
      return group && feature ? [{ group, feature }] : [];
    });
  }

  /** Tells of each feature that is loaded now or later. */
  onLoad(listener: (feature: Feature) => void): void {
    for (const feature of this.#listed) listener(feature);
    this.#listeners.push(listener);
  }

  /** Resolves once the feature can take requests. After a failure, the next use tries again. */
  load(definition: FeatureDefinition): Promise<Loaded> {
    const loading =
      this.#loading.get(definition) ??
      this.#create(definition).catch((error) => {
        this.#loading.delete(definition);
        this.#failures.set(definition, error);
        if (!this.#isStopped) this.log.error({ err: error, feature: definition.name }, 'a feature did not load');
        throw error;
      });
    this.#loading.set(definition, loading);
    return loading;
  }

  async loadWhere(isWanted: (definition: FeatureDefinition) => boolean | undefined): Promise<void> {
    for (const definition of this.definitions) {
      if (!this.#loaded.has(definition) && isWanted(definition)) await this.load(definition);
    }
  }

  /** For features that have nothing stored, and so guard nothing: one that fails is left out, and the others work. */
  async tryLoadWhere(isWanted: (definition: FeatureDefinition) => boolean | undefined): Promise<void> {
    for (const definition of this.definitions) {
      if (!this.#loaded.has(definition) && isWanted(definition)) await this.load(definition).catch(() => {});
    }
  }

  /** Names each feature whose last try to load failed. */
  findings(): Finding[] {
    return [...this.#failures].map(([{ name }, error]) => ({
      problem: `The feature "${name}" did not load: ${messageOf(error)}`,
      remedy: "Its next use tries again. The service's log has more.",
    }));
  }

  loadFor(reason: Reason): Promise<void> {
    return this.loadWhere(({ loadsFor }) => loadsFor?.includes(reason));
  }

  start(origins: Origins): void {
    this.#origins = origins;
    for (const feature of this.#loaded.values()) feature.start?.(origins);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.allSettled(this.#loading.values());
    await stopEach([...this.#loaded.values()], this.log);
  }

  async #create(definition: FeatureDefinition): Promise<Loaded> {
    if (this.#isStopped) throw new Error('The service is stopping.');
    const needed: Record<string, unknown> = {};
    for (const [name, other] of Object.entries(definition.needs ?? {})) {
      needed[name] = (await this.load(other as FeatureDefinition)).api;
    }
    const { createFeature } = await definition.load();
    const feature = createFeature((await this.platformFor(definition)) as never, needed as never);
    try {
      await feature.prepare?.();
      if (this.#origins) feature.start?.(this.#origins);
    } catch (error) {
      await stopEach([feature], this.log);
      throw error;
    }
    // Its tools and its guards come into force together, with nothing that can fail between them.
    this.#failures.delete(definition);
    this.#loaded.set(definition, feature);
    this.#listed = this.definitions.flatMap((each) => this.#loaded.get(each) ?? []);
    for (const listener of this.#listeners) listener(feature);
    return feature;
  }
}

/** Stops the last first. One that fails must not keep the others running. */
export async function stopEach(parts: readonly Feature[], log: Logger): Promise<void> {
  for (const part of parts.toReversed()) {
    try {
      await part.stop?.();
    } catch (err) {
      log.error({ err }, 'a feature did not stop cleanly');
    }
  }
}
