import { normalHost } from '../../../platform/contract/hosts.ts';
import type { Json } from '../../../platform/contract/json.ts';
import type { Platform } from '../../../platform/platform.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import type { Scope, Tool, Toolbox } from '../../servers/api.ts';
import type { InputRules } from '../contract/inputs.ts';
import type { LinkTable } from './link-table.ts';

/** Reading every open link's rules waits this long for further changes. */
const GATHER_MILLISECONDS = 100;
/** No path or address is longer. */
const LONGEST_NAME = 4096;

/** What a link's rules lend to its tool's server. */
export function scopeOf({ risk }: Pick<Tool, 'risk'>, rules: InputRules): Scope {
  const accesses = Object.values(rules).flatMap(({ access }) => access ?? []);
  const textsIn = (value: Json): string[] => {
    if (typeof value === 'object' && value) return Object.values(value).flatMap(textsIn);
    return typeof value === 'string' && value.length <= LONGEST_NAME && /[./]/.test(value) ? [value] : [];
  };
  const scope = {
    isReadOnly: risk === 'read-only',
    folders: accesses.flatMap((access) => (access.kind === 'folder' ? access.path : [])),
    hosts: accesses
      .flatMap((access) => (access.kind === 'hosts' ? access.hosts : []))
      .flatMap((host) => normalHost(host) ?? []),
    values: accesses.flatMap((access) =>
      textsIn(access.kind === 'fixed' ? access.value : access.kind === 'choices' ? access.values : null),
    ),
  };
  return { ...scope, key: hashOf(scope) };
}

export interface ScopeReporter {
  /** Reports at once, if a link that was just made brings a new scope. */
  add(tool: Tool, rules: InputRules): void;
  stop(): void;
}

/** Keeps the toolbox told of which servers the open links use, and with what. */
export function reportScopes({ changes }: Platform, table: LinkTable, toolbox: Toolbox): ScopeReporter {
  let reported = new Map<string, Scope[]>();
  let timer: NodeJS.Timeout | undefined;

  function report(): void {
    clearTimeout(timer);
    timer = undefined;
    const byServer = new Map<string, Map<string, Scope>>();
    for (const { toolId, rules, confirmed } of table.openRules()) {
      const server = toolId.slice(0, toolId.indexOf('/'));
      // A tool that has lost its read-only mark gives no right to write until the owner has confirmed it.
      const scope = scopeOf({ risk: (confirmed && toolbox.find(toolId)?.risk) || 'read-only' }, rules);
      byServer.set(server, (byServer.get(server) ?? new Map()).set(scope.key, scope));
    }
    reported = new Map(Array.from(byServer, ([server, scopes]) => [server, [...scopes.values()]]));
    toolbox.setScopes(reported);
  }

  const soon = (): void => {
    timer ??= setTimeout(report, GATHER_MILLISECONDS);
  };
  const stops = ['links', 'tools'].map((topic) => changes.on(topic, soon));
  report();
  return {
    add(tool, rules) {
      const scope = scopeOf(tool, rules);
      const known = reported.get(tool.server) ?? [];
      if (!known.some(({ key }) => key === scope.key)) toolbox.setScopes(reported.set(tool.server, [...known, scope]));
    },
    stop() {
      for (const stop of stops) stop();
      clearTimeout(timer);
    },
  };
}
