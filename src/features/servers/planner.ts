import type { JsonObject } from '../../platform/contract/json.ts';
import { canonicalJson, hashOf } from '../../platform/system/keys.ts';
import type { Vault } from '../../platform/vault/types.ts';
import type { Resolved } from './configs/resolve.ts';
import { type MissingValue, serverLimits } from './contract/servers.ts';
import { credentialsOf, type Digest, hider, identityOf, maySteer, shownIdentity } from './identity.ts';
import { type Launch, NeedsOwner, type Plan } from './launch.ts';
import type { CredentialStore, ServerRecord } from './saved-servers.ts';
import { secretsOf, withSecrets } from './secret-references.ts';

type Values = Record<string, string>;

/** Turns a saved server into what a start needs. */
export class Planner {
  /** Variables from the owner's shell, by server. They are never saved. */
  readonly #lent = new Map<string, Values>();

  constructor(
    private readonly credentials: CredentialStore,
    private readonly secrets: Vault,
    readonly digest: Digest,
  ) {}

  /** Throws `NeedsOwner` rather than start anything but the launch that the owner approved, whole. */
  async plan(record: ServerRecord): Promise<Plan> {
    const { launch: approved, credentials = [], offers, startSeconds } = await this.#approvedLaunch(record);
    const { launch, values } = await withSecrets(approved, record, this.secrets);
    const { searchPath, identity } = record;
    return {
      launch: 'url' in launch || !searchPath ? launch : { ...launch, env: { PATH: searchPath, ...launch.env } },
      identity,
      credentials: [...credentials, ...values, ...credentialsOf(launch)],
      startSeconds: record.startSeconds ?? startSeconds ?? serverLimits.startSeconds,
      offers,
    };
  }

  /** Whether `plan` would find all that it needs. Unlike `plan`, this spends no use of a secret. */
  async mayStart(record: ServerRecord): Promise<boolean> {
    const isApproved = await this.#approvedLaunch(record).then(Boolean, () => false);
    return isApproved && secretsOf(record.identity).every((name) => this.secrets.has(name));
  }

  /** The launch that its config file gives now. */
  async presentIdentity(record: ServerRecord): Promise<JsonObject> {
    return record.config ? this.identityOf(await this.#resolve(record.name, record.config)) : record.identity;
  }

  identityOf({ template, fromFiles }: Resolved, reveals?: (hidden: string) => boolean): JsonObject {
    const hide = hider(this.digest, reveals);
    const filed = Object.entries(fromFiles).map(([name, value]) => [name, hide(value)]);
    return { ...identityOf(template, hide), ...(filed.length > 0 && { fromFiles: Object.fromEntries(filed) }) };
  }

  supply(server: string, values: Values, { save }: { save: boolean }): void {
    const saved = this.credentials.of<Values>(server, 'values');
    if (save) saved.set({ ...saved.get(), ...values });
    else this.#lent.set(server, { ...this.#lent.get(server), ...values });
  }

  forgetLent(server: string): void {
    this.#lent.delete(server);
  }

  async #approvedLaunch({ name, config, identity }: ServerRecord): Promise<Partial<Resolved> & { launch: Launch }> {
    if (!config) {
      const launch = this.credentials.of<Launch>(name, 'launch').get();
      if (!launch) throw new Error('Its saved settings are missing. Connect it again.');
      return { launch };
    }
    const resolved = await this.#resolve(name, config);
    const fingerprint = hashOf(this.identityOf(resolved));
    if (fingerprint !== hashOf(identity)) {
      const before = canonicalJson(shownIdentity(identity, hider(this.digest)), 2);
      const isNew = (hidden: string): boolean => !before.includes(hidden);
      const hide = hider(this.digest, (hidden, value) => isNew(hidden) && maySteer(value));
      const after = canonicalJson(shownIdentity(this.identityOf(resolved, isNew), hide), 2);
      const need = { state: 'needs_approval', change: { fingerprint, before, after } } as const;
      throw new NeedsOwner(need, `${config.file} now starts it differently. It waits for your approval.`);
    }
    const { missing } = resolved;
    if (missing.length > 0) throw new NeedsOwner({ state: 'needs_input', missing }, missing.map(lackOf).join(' '));
    return resolved;
  }

  async #resolve(
    server: string,
    { file, entry: key, project }: NonNullable<ServerRecord['config']>,
  ): Promise<Resolved> {
    const { readConfig, resolveEntry } = await import('./configs/index.ts');
    const config = readConfig(file);
    const entry = config.entries.find((candidate) => candidate.key === key && candidate.project === project);
    if (!entry) throw new Error(`${file} no longer has a server named "${key}".`);
    if (!entry.enabled) throw new Error(`"${key}" is turned off in ${file}.`);
    const given = { ...this.#lent.get(server), ...this.credentials.of<Values>(server, 'values').get() };
    return resolveEntry(config, entry, new Map(Object.entries(given)));
  }
}

function lackOf({ kind, name }: MissingValue): string {
  return kind === 'variable' ? `The environment variable ${name} is not set.` : `It needs a value for "${name}".`;
}
