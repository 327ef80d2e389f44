import { isJsonObject, type JsonObject } from '../../platform/contract/json.ts';
import { hashOf } from '../../platform/system/keys.ts';
import type { Obstacle, Risk } from './contract/tools.ts';
import type { Tool } from './toolbox.ts';

/** A tool as its server listed it. Only the name has been checked. */
export type Definition = JsonObject & { name: string };

/** What a server offered when it was last asked. */
export interface Listing {
  identity: JsonObject;
  /** The name that the server gives itself. */
  product?: string;
  tools: Definition[];
  /** Why none of them can be shared. */
  unshareable?: Unshareable;
}

/** Why a tool cannot be shared: a code to branch on, and an English sentence. */
export type Unshareable = { obstacle: Obstacle; reason: string };

/** What is pinned of a tool, and what its fingerprint covers. */
export function pinOf({ identity }: Listing, tool: Definition): JsonObject {
  return { server: identity, tool };
}

const fingerprints = new WeakMap<Listing, Set<string>>();

/** The fingerprints of a listing's tools, worked out once for each listing. */
export function fingerprintsOf(listing: Listing): Set<string> {
  if (!fingerprints.has(listing))
    fingerprints.set(listing, new Set(listing.tools.map((tool) => hashOf(pinOf(listing, tool)))));
  return fingerprints.get(listing) as Set<string>;
}

/** A tool as the catalog shows it, with its risk. Whether it is held is for the catalog to add. */
export function describeTool(server: string, listing: Listing, definition: Definition): Omit<Tool, 'availability'> {
  const { name, title, description, inputSchema } = definition;
  const annotations = isJsonObject(definition.annotations) ? definition.annotations : {};
  const risk = riskOf(annotations);
  const unshareable = whyUnshareable(listing, definition, risk);
  return {
    id: `${server}/${name}`,
    server,
    name,
    title: textOf(title) || textOf(annotations.title) || name,
    description: textOf(description),
    risk,
    shareable: !unshareable,
    ...unshareable,
    fingerprint: hashOf(pinOf(listing, definition)),
    inputSchema: isJsonObject(inputSchema) ? inputSchema : { type: 'object' },
  };
}

function riskOf({ destructiveHint, readOnlyHint }: JsonObject): Risk {
  if (destructiveHint === true) return 'destructive';
  return readOnlyHint === true ? 'read-only' : 'confirm';
}

function whyUnshareable(
  { product, unshareable }: Listing,
  { name, inputSchema }: Definition,
  risk: Risk,
): Unshareable | undefined {
  // Gateways put their own prefix before a name, as in "mcp__agent__sharelet_status".
  if (product === 'sharelet' || /(^|[_./-])sharelet_/i.test(name)) {
    return { obstacle: 'management', reason: 'It manages Sharelet itself, so a guest must never reach it.' };
  }
  if (risk === 'destructive') return { obstacle: 'destructive', reason: 'Its server marks it as destructive.' };
  if (inputSchema != null && !isJsonObject(inputSchema)) {
    return { obstacle: 'unsupported', reason: 'Its input schema is not a JSON Schema object.' };
  }
  return unshareable;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
