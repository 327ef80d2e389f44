import { z } from 'zod';
import { matchesWildcard } from '../../../platform/system/wildcards.ts';
import { serverLimits } from '../contract/servers.ts';
import type { Launch } from '../launch.ts';

/** One server's settings in a common shape. Its references are still as they were written. */
export interface Settings {
  launch: Launch;
  envFile?: string;
  /** Variables to hand on to the server if they are set. */
  passedVariables: string[];
  /** Headers whose value is a variable's, after a prefix. */
  variableHeaders: { header: string; variable: string; prefix: string }[];
  startSeconds?: number;
  offers(tool: string): boolean;
}

const text = z.union([z.string(), z.number(), z.bigint(), z.boolean()], 'Expected text').transform(String);
const texts = z.array(text);
const textMap = z.record(
  z.string(),
  text.nullable().transform((value) => value ?? ''),
);
const names = z.union([texts, text.transform((name) => [name])]);

/** Every program's spelling of each setting. They do not clash, so one reader serves all. */
const entrySchema = z
  .object({
    type: z.string(),
    transport: z.unknown(),
    command: z.union([z.string().trim(), texts]),
    args: texts,
    cwd: z.string(),
    env: textMap,
    environment: textMap,
    envFile: z.string(),
    env_vars: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
    url: z.string().trim(),
    httpUrl: z.string().trim(),
    serverUrl: z.string().trim(),
    headers: textMap,
    http_headers: textMap,
    env_http_headers: textMap,
    bearer_token_env_var: z.string(),
    oauth: z
      .object({ clientId: text, client_id: text, clientSecret: text, client_secret: text, scope: text, scopes: texts })
      .partial()
      .catch({}),
    startup_timeout_sec: z.coerce.number(),
    connect_timeout: z.coerce.number(),
    enabled_tools: names,
    disabled_tools: names,
    includeTools: names,
    excludeTools: names,
    disabledTools: names,
    tools: z.union([
      texts.transform((include) => ({ include, exclude: undefined })),
      z.object({ include: names.nullish(), exclude: names.nullish() }),
    ]),
  })
  .partial();

type Entry = z.infer<typeof entrySchema>;

export function isEnabled({ enabled, disabled }: Record<string, unknown>): boolean {
  return !/^(false|no|off|0)$/i.test(String(enabled)) && !/^(true|yes|on|1)$/i.test(String(disabled));
}

/** Reads one server's entry, in any of the supported programs' spellings. Throws what is wrong with it. */
export function settingsOf(written: Record<string, unknown>): Settings {
  // In YAML, a key with nothing after it is null.
  const parsed = entrySchema.safeParse(
    Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null)),
  );
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `"${path.join('.')}": ${message}.`).join(' '));
  }
  const entry = parsed.data;
  const variableHeaders = Object.entries(entry.env_http_headers ?? {}).map(([header, variable]) => ({
    header,
    variable,
    prefix: '',
  }));
  if (entry.bearer_token_env_var) {
    variableHeaders.push({ header: 'Authorization', variable: entry.bearer_token_env_var, prefix: 'Bearer ' });
  }
  const wanted = entry.startup_timeout_sec ?? entry.connect_timeout ?? 0;
  return {
    launch: launchOf(entry),
    envFile: entry.envFile,
    passedVariables: entry.env_vars ?? [],
    variableHeaders,
    startSeconds: wanted > serverLimits.startSeconds ? Math.min(wanted, serverLimits.maxStartSeconds) : undefined,
    offers: filterOf(entry),
  };
}

function launchOf(entry: Entry): Launch {
  const url = entry.httpUrl || entry.serverUrl || entry.url;
  const [command, ...leadingArgs] = [entry.command ?? []].flat();
  const type = entry.type ?? entry.transport;
  const isLocal = type === 'stdio' || type === 'local';
  if (url && command && !type) throw new Error('It has both a command and a URL. Keep one, or give its "type".');
  if (url && !isLocal) {
    const { oauth = {} } = entry;
    return {
      url,
      headers: { ...entry.headers, ...entry.http_headers },
      sse: type === 'sse',
      oauth: {
        clientId: oauth.clientId ?? oauth.client_id,
        clientSecret: oauth.clientSecret ?? oauth.client_secret,
        scope: oauth.scope ?? oauth.scopes?.join(' '),
      },
    };
  }
  if (!command) throw new Error('It has neither a command nor a URL.');
  const env = { ...entry.env, ...entry.environment };
  return { command, args: [...leadingArgs, ...(entry.args ?? [])], cwd: entry.cwd, env };
}

function filterOf(entry: Entry): Settings['offers'] {
  const included = entry.enabled_tools ?? entry.includeTools ?? entry.tools?.include;
  const excluded = entry.disabled_tools ?? entry.excludeTools ?? entry.disabledTools ?? entry.tools?.exclude ?? [];
  return (tool) => (!included || isAmong(tool, included)) && !isAmong(tool, excluded);
}

function isAmong(tool: string, patterns: string[]): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, tool));
}
