import type { JsonSchema } from '../../../platform/contract/json.ts';
import { textOf, typesOf, valuesOf } from '../../../platform/contract/schema/index.ts';
import type { Sensitivity } from '../contract/inputs.ts';

/** What is known of one input. Names are in the form that `wordsOf` gives; the rest is prose. */
export interface Clues {
  name: string;
  description: string;
  /** The tool's name and description. */
  tool: string;
}

/** Parts a list's description from its items', and one variant's from another's. */
export const NEXT_DESCRIPTION = '\u2029';

interface Signs {
  kind: Sensitivity;
  format?: RegExp;
  /** Names that are enough alone. They are matched by their last words: "file type" is no file. */
  name: RegExp;
  /** Words by which a description says that the value is of this kind. */
  description: RegExp;
  /** Names that could mean anything, and the subject that settles it. */
  vague?: { name: RegExp; subject: RegExp };
  /** Look-alikes, by name and description together. */
  unless?: RegExp;
}

const place =
  /\b(source|src|destination|dest|dst|target|input|output|out|from|to|location|image|document|repo|repository)$/;
const languages =
  'javascript|typescript|js|python|ruby|lua|php|perl|bash|shell|powershell|applescript|groovy|node\\.js';
/** A file that lists commands for a runner. */
const jobDefinition = String.raw`\b(pipeline|workflow|compose|ci) (yaml|config\w*|definition)\b(?! (name|id|path))|\b(yaml|config\w*|definition)( file)? (for|of) (the|a) (pipeline|workflow)`;

const signs: Signs[] = [
  {
    kind: 'credential',
    format: /^password$/,
    name: /(password|passwd|passphrase|passcode|secret|credential|token|apikey)$|\b(pwd|pass|auth|authorization|cookie|bearer|jwt|otp|totp|pat|dsn|mnemonic|(api|access|private|secret|ssh|license|signing|encryption|auth|service|app|master|subscription) key|access key id|conn(ection)?( string| str)|(http|request|extra|custom) header)$/,
    description:
      /^(\S+ ){0,3}(api key|password|passphrase|(access|auth\w*|bearer|api|refresh) token|(client|shared|webhook) secret|(private|secret) key|connection string|credentials)\b|\b(http|request) headers\b/,
    vague: { name: /^header$/, subject: /\b(https?|requests?|webhooks?)\b/ },
    unless:
      /^(\w+ )*(page|next|pagination|continuation|sync|resume|cursor|max|stop|idempotency) token:|token:.*\b(paginat\w+|next page|ticker|erc-?20)\b/,
  },
  {
    kind: 'sql',
    format: /^sql$/,
    name: /\b(sql|ddl|cypher|sparql|soql|cql|kql|sql (query|statement|command)|where clause)$/,
    description:
      /^(\S+ ){0,4}(sql|cypher|sparql|soql)\b(?! (server|database|dialect))|\b(sql (query|statement|expression)|where clause)/,
    vague: {
      name: /\b(query|statement|stmt|q|where|condition|migration)$/,
      subject: /\b(\w*sql\w*|postgres\w*|clickhouse|duckdb|bigquery|snowflake|cypher|select (query|statement))\b/,
    },
  },
  {
    kind: 'command',
    name: /\b(command|cmd|cmdline|command line|subcommand|argv|arg|argument|shell|exec|executable|entrypoint|entry point|env|env var|environment variable|tool|tool name)$/,
    description:
      /\b(commands? (line )?to (run|execute|be)|(shell|bash|terminal|cli) commands?|command[- ]line (arg|flag|option)|environment variables to|(tool|function|method) to (call|invoke|run|execute))|^tool name\b/,
    vague: { name: /\b(flag|option|program|binary|input)$/, subject: /\b(commands?|cli|shell|terminal|subprocess)\b/ },
  },
  {
    kind: 'script',
    format: /^(javascript|python|code)$/,
    name: /\b(script|javascript|js|eval|(source|python|js|javascript) code|code snippet|playbook|\w+ (fn|func))$|^code$/,
    description: new RegExp(
      `\\b(${languages}) (code|script|function|expression|snippet|source|program)|\\b(code|script|function) to (be )?(run|execut|evaluat|inject)|<(expression|code|script)>|${jobDefinition}`,
    ),
    vague: {
      name: /\b(code|expression|expr|function|fn|source|snippet|program|content|body)$/,
      subject: new RegExp(`\\b(execut|evaluat|run|deploy)\\w* (\\S+ ){0,3}(${languages}|code|scripts?|functions?)\\b`),
    },
    unless:
      /code:.*\b(country|language|currency|postal|zip|iso|airport|status|error|discount|coupon|promo|verification|stock)\b/,
  },
  {
    kind: 'url',
    format: /^(uri|url|iri|uri-reference|iri-reference|uri-template|hostname|idn-hostname|ipv4|ipv6)$/,
    name: /(url|\buri)$|\b(href|link|endpoint|webhook|host|hostname|proxy|website|ip|ip address|proxy server|server address)$/,
    description: /^(\S+ ){0,4}(urls?|uris?|hostname|web address)\b|\b(or|as) (an? |the )?(\S+ )?(url|uri)\b/,
    vague: {
      name: new RegExp(`${place.source}|^(address|server|site|page|domain|origin|remote|callback)$`),
      subject: /\b(urls?|https?|web ?(site|page)s?|dns|scrap(e|es|ing)|crawl\w*)\b/,
    },
  },
  {
    kind: 'path',
    format: /^(path|file-path|directory-path|file|directory|sharelet-pdf-uploads|sharelet-output-folder)$/,
    name: /(path|filename|dirname|workdir|outdir|kubeconfig|file(?<!profile))$|\b(dir|directory|folder|cwd|root|file name|(save|write|output) (to|as))$/,
    description:
      /\b((absolute|relative|local|file|full|directory|folder|filesystem|output) ?paths?|paths? (to|of|where|on)|local (file|directory|folder)|(directory|folder) (to|where|containing|in which))\b|^(\S+ ){0,2}(directory|folder)\b/,
    vague: { name: place, subject: /\b(files?|director(y|ies)|folders?|paths?)\b/ },
    unless:
      /^(\w+ )*(json ?|x ?|key |field |property |url |api |svg )path:|\b(json ?(pointer|path|patch)|dot[- ]notation|url paths?|regex\w* .*urls)\b/,
  },
];

/** Last words that say how a value is packed, and not what it is. */
const packaging = /( (list|array|str|string|text|value|override|input|\d+))+$|\d+$/;
/** A value with such a name is about a thing, so its description may mention the thing freely. */
const aboutSomething =
  /\b(id|uid|type|kind|format|mode|title|label|description|language|encoding|cursor|prompt|message)$/;
/** Later sentences mention all sorts of things, so only those count that say what the value may be. */
const whatElseItMayBe = /(?<=\b((can|may|must|should) (also )?be|accepts|supports|either) ).{1,80}/g;
const harmlessFormats = /^(uuid|date|time|date-time|duration|email|color)$/;

/** Whether a variant takes text of the guest's choosing. */
export function isFreeText(variant: JsonSchema): boolean {
  const types = typesOf(variant);
  return !valuesOf(variant) && (types.length === 0 || types.includes('string'));
}

/** What a free-text input names, if that could reach beyond the tool's purpose. The strongest evidence decides. */
export function sensitivityOf(variant: JsonSchema, clues: Clues): Sensitivity | undefined {
  const format = textOf(variant.format) ?? '';
  if (!isFreeText(variant) || harmlessFormats.test(format)) return undefined;
  if (variant.writeOnly === true) return 'credential';
  const names = [clues.name, clues.name.replace(packaging, '')];
  const isNamed = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const descriptions = clues.description
    .toLowerCase()
    .split(NEXT_DESCRIPTION)
    .map((text) => text.replace(/\s+/g, ' '));
  const openings = descriptions.map((text) => text.split(/\. /, 1)[0] as string);
  const opening = openings.join('; ');
  const said = [...openings, ...descriptions.flatMap((text) => text.match(whatElseItMayBe) ?? [])];
  // A described input speaks for itself, unless it only says "the query".
  const subjectFor = (kind: Sensitivity): string =>
    opening === '' || kind === 'sql' || kind === 'script' ? `${descriptions} ${clues.tool.toLowerCase()}` : opening;
  const possible = signs.filter(({ unless }) => !unless?.test(`${clues.name}: ${opening}`));
  const found =
    signs.find((sign) => sign.format?.test(format)) ??
    possible.find(({ name }) => isNamed(name)) ??
    possible.find((sign) => !aboutSomething.test(clues.name) && said.some((words) => sign.description.test(words))) ??
    possible.find(({ kind, vague }) => vague && isNamed(vague.name) && vague.subject.test(subjectFor(kind)));
  // JSON in a string is an object whose properties nothing declares.
  const isJson = format === 'json' || variant.contentMediaType === 'application/json';
  return found?.kind ?? sensitivityOfSamples(variant) ?? (isJson ? 'extra' : undefined);
}

function sensitivityOfSamples({ default: usual, examples, pattern }: JsonSchema): Sensitivity | undefined {
  const samples = [usual, examples].flat().filter((sample) => typeof sample === 'string');
  if (samples.some((sample) => /^[a-z+]+:\/\//.test(sample)) || /^\^?\(?https?/.test(textOf(pattern) ?? ''))
    return 'url';
  return samples.some((sample) => /^(\.{1,2}\/|~\/|\/\w+\/|[A-Z]:\\)/.test(sample)) ? 'path' : undefined;
}
