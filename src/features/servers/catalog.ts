import type { Changes } from '../../platform/changes.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { isJsonObject, type JsonObject } from '../../platform/contract/json.ts';
import { canonicalJson, hashOf } from '../../platform/system/keys.ts';
import type { HeldTool } from './contract/tools.ts';
import { describeTool, type Listing, pinOf, type Unshareable } from './definition.ts';
import { type Digest, hider, shownIdentity } from './identity.ts';
import type { Definitions, Pins } from './pins.ts';
import type { Tool } from './toolbox.ts';

type Availability = Tool['availability'];

/** A server, a bundled pack or a plugin of Hermes's. */
interface Source {
  availability: Availability;
  tools: Tool[];
  /** Absent for a pack, whose tools are never held. */
  listing?: Listing;
}

const changed: Unshareable = { obstacle: 'held', reason: 'It has changed. Review the difference and accept it.' };
const added: Unshareable = { obstacle: 'held', reason: 'Its server has added it. Review it and accept it.' };

/** Every known tool, with its risk and whether the owner trusts its present definition. */
export class Catalog {
  readonly #sources = new Map<string, Source>();
  readonly #byId = new Map<string, Tool>();

  constructor(
    private readonly pins: Pins,
    private readonly changes: Changes,
    private readonly digest: Digest,
  ) {}

  find(id: string): Tool | undefined {
    return this.#byId.get(id);
  }

  list(): Tool[] {
    return [...this.#sources.values()].flatMap(({ tools }) => tools);
  }

  of(server: string): Tool[] {
    return this.#sources.get(server)?.tools ?? [];
  }

  /** Shows tools that came with Sharelet. */
  showTrusted(server: string, tools: Omit<Tool, 'availability'>[]): void {
    this.#put(server, tools);
  }

  /** Shows a server's tools, holding each that differs from its pin. */
  show(server: string, listing: Listing): void {
    const pinned = this.pins.pinned(server);
    const tools = listing.tools.map((definition) => {
      const tool = describeTool(server, listing, definition);
      const pin = pinned.get(tool.name);
      return pin && hashOf(pin) === tool.fingerprint ? tool : { ...tool, shareable: false, ...(pin ? changed : added) };
    });
    this.#put(server, tools, listing);
  }

  async pinAtFirstSight(server: string, listing: Listing): Promise<void> {
    await this.pins.pinAtFirstSight(server, pinsOf(listing));
  }

  setAvailability(server: string, availability: Availability): void {
    const source = this.#sources.get(server);
    if (source?.availability !== availability) this.#put(server, source?.tools ?? [], source?.listing, availability);
  }

  remove(server: string): void {
    this.#put(server, []);
    this.#sources.delete(server);
  }

  held(): HeldTool[] {
    return [...this.#sources].flatMap(([server, { tools, listing }]) => {
      const held = tools.filter(({ obstacle }) => obstacle === 'held');
      if (!listing || held.length === 0) return [];
      const [pinned, present] = [this.pins.pinned(server), pinsOf(listing)];
      return held.map(({ id, name, fingerprint }) => ({
        id,
        fingerprint,
        before: pinned.has(name) ? this.#shown(pinned.get(name)) : undefined,
        after: this.#shown(present.get(name)),
      }));
    });
  }

  /** Accepts all of them or, if one is no longer as it was shown, none. */
  async accept(shown: { id: string; fingerprint: string }[]): Promise<void> {
    const namesByServer = new Map<string, Set<string>>();
    for (const { id, fingerprint } of shown) {
      const tool = this.find(id);
      if (!tool) throw new Refusal('not_found', `There is no tool ${id}.`);
      if (tool.fingerprint !== fingerprint) {
        throw new Refusal('tool_changed', `${id} has changed again since it was shown. Review it once more.`);
      }
      namesByServer.set(tool.server, (namesByServer.get(tool.server) ?? new Set<string>()).add(tool.name));
    }
    await Promise.all(
      [...namesByServer].map(([server, names]) => {
        const listing = this.#sources.get(server)?.listing;
        return listing && this.#repin(server, new Map([...pinsOf(listing)].filter(([name]) => names.has(name))));
      }),
    );
  }

  /** After the owner has approved a new launch, only the tools that also changed need a second look. */
  async movePins(server: string, from: JsonObject, to: JsonObject): Promise<void> {
    const launch = hashOf(from);
    const moved = [...this.pins.pinned(server)].filter(([, pin]) => isJsonObject(pin) && hashOf(pin.server) === launch);
    await this.pins.move(server, new Map(moved.map(([name, pin]) => [name, { ...pin, server: to }])));
  }

  #shown(pin: JsonObject | undefined): string {
    const server = isJsonObject(pin?.server) && shownIdentity(pin.server, hider(this.digest));
    return canonicalJson(server ? { ...pin, server } : pin, 2);
  }

  async #repin(server: string, definitions: Definitions): Promise<void> {
    await this.pins.accept(server, definitions);
    const listing = this.#sources.get(server)?.listing;
    if (listing) this.show(server, listing);
    this.changes.emit('servers');
  }

  #put(
    server: string,
    described: Omit<Tool, 'availability'>[],
    listing?: Listing,
    availability = this.#sources.get(server)?.availability ?? 'waking',
  ): void {
    for (const { id } of this.of(server)) this.#byId.delete(id);
    const tools = described.map((tool) => ({ ...tool, availability }));
    for (const tool of tools) this.#byId.set(tool.id, tool);
    this.#sources.set(server, { availability, tools, listing });
    this.changes.emit('tools');
  }
}

function pinsOf(listing: Listing): Definitions {
  return new Map(listing.tools.map((tool) => [tool.name, pinOf(listing, tool)]));
}
