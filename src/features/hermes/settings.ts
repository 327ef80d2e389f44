import { z } from 'zod';
import { messageOf } from '../../platform/contract/errors.ts';
import { configFile, parseYaml, readConfigText } from '../../platform/hermes/config.ts';
import { followFiles } from '../../platform/hermes/follow-files.ts';

const orEmpty = <T extends z.ZodType>(schema: T, empty: unknown) => z.preprocess((value) => value ?? empty, schema);
/** As Hermes does it, leaving a reference to an unset variable as it is. */
const expanded = (value: unknown): unknown =>
  typeof value === 'string' ? value.replace(/\$\{([^}]+)\}/g, (whole, name) => process.env[name] ?? whole) : value;
const text = z.preprocess(expanded, z.string().trim());
const name = z.union([text.pipe(z.string().min(1)), z.number().transform(String)], 'Give a name.');
const numberLike = z.preprocess((value) => {
  const given = expanded(value);
  return typeof given === 'string' && given.trim() ? Number(given) : given;
}, z.number('Give a number.'));
const count = numberLike.pipe(z.int().min(0));
const port = numberLike.pipe(z.int().min(0).max(65_535));

const grantSchema = z.object({
  plugin: name,
  tool: name,
  toolset: name,
  // The plugin expands this one, with Hermes's own variables.
  source_dir: z.string().trim().min(1),
  presentation: z.literal('weather').nullish(),
  bounds: orEmpty(z.record(z.string(), z.strictObject({ minimum: numberLike, maximum: numberLike }).partial()), {}),
});
export type NativeGrant = z.infer<typeof grantSchema>;

const settingsSchema = z.object({
  port: port.nullish(),
  guest_port: port.nullish(),
  execution_limit: count.nullish(),
  generation_limit: count.nullish(),
  relay_url: text.nullish(),
  public_origin: text.nullish(),
  cloudflared_path: text.nullish(),
});

const configSchema = z.object({
  mcp_servers: z.record(z.string(), z.unknown()).catch({}),
  plugins: orEmpty(z.object({ entries: orEmpty(z.object({ sharelet: orEmpty(z.looseObject({}), {}) }), {}) }), {}),
});

/** What a profile's `config.yaml` grants. A grant with a fault grants nothing, and is named in `problems`. */
export interface Grants {
  mcpServers: string[];
  nativeTools: NativeGrant[];
  /** Hermes's own `mcp_servers`, as written. */
  launches: Record<string, unknown>;
  problems: string[];
}

function readConfig(home: string): z.infer<typeof configSchema> {
  const file = configFile(home);
  return checked(configSchema, parseYaml(readConfigText(file), file).toJS() ?? {}, home, []);
}

function checked<T>(schema: z.ZodType<T>, value: unknown, home: string, at: (string | number)[]): T {
  const { data, error } = schema.safeParse(value);
  const [first] = error?.issues ?? [];
  if (!first) return data as T;
  throw new Error(`In ${configFile(home)}, ${[...at, ...first.path].join('.') || 'the top'}: ${first.message}`);
}

const ENTRY = 'plugins.entries.sharelet';

/** The profile's `settings`, as flags of `sharelet start`. */
export function startFlagsOf(home: string): object {
  const given = readConfig(home).plugins.entries.sharelet.settings ?? {};
  const settings = checked(settingsSchema, given, home, [ENTRY, 'settings']);
  const flags = {
    // The usual ports give way when another profile has them, even if they are spelled out.
    port: settings.port === 9271 ? null : settings.port,
    guestPort: settings.guest_port === 9272 ? null : settings.guest_port,
    executionLimit: settings.execution_limit,
    generationLimit: settings.generation_limit,
    relayUrl: settings.relay_url,
    publicOrigin: settings.public_origin,
    cloudflared: settings.cloudflared_path || null,
  };
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value != null));
}

function readGrants(home: string, earlier: Grants | undefined): Grants {
  const problems: string[] = [];
  function attempt<T>(read: () => T): T[] {
    try {
      return [read()];
    } catch (error) {
      problems.push(messageOf(error));
      return [];
    }
  }
  const [config] = attempt(() => readConfig(home));
  const listed = <T>(key: string, schema: z.ZodType<T>): T[] =>
    attempt(() => checked(z.array(z.unknown()), config?.plugins.entries.sharelet[key] ?? [], home, [ENTRY, key]))
      .flat()
      .flatMap((item, index) => attempt(() => checked(schema, item, home, [ENTRY, key, index])));
  return {
    mcpServers: listed('mcp_allowlist', name),
    nativeTools: listed('native_tool_allowlist', grantSchema),
    // A slip while editing must not look like a change of every server.
    launches: config?.mcp_servers ?? earlier?.launches ?? {},
    problems,
  };
}

/** Gives the grants as the file has them now: the same object until it changes. */
export function followGrants(home: string): () => Grants {
  return followFiles<Grants>([configFile(home)], (earlier) => readGrants(home, earlier));
}
