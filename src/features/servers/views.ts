import type { ServerConfinement } from './contract/confinement.ts';
import type { ServerView } from './contract/servers.ts';
import { targetOf } from './identity.ts';
import type { Registry } from './registry.ts';
import type { ServerRecord } from './saved-servers.ts';

export function viewsOf(registry: Registry): ServerView[] {
  return registry.names().map((name) => viewOf(registry, name));
}

/** What the owner is shown of a server. It starts nothing, and refuses a name that is unknown. */
export function viewOf(registry: Registry, name: string): ServerView {
  const { server, record, signIn, hosted } = registry.get(name);
  const tools = registry.catalog.of(name);
  const pool = registry.poolOf(name);
  return {
    name,
    ...server.status,
    source: hosted ? 'hermes' : sourceOf(record),
    target: record && targetOf(record.identity),
    confinement: pool?.assessment.confinement ?? packConfinement(registry, name),
    ...(pool && {
      allowances: registry.allowances.of(name),
      hold: pool.assessment.holdOf(),
      blocked: pool.blocked,
      privateFolder: pool.assessment.privateFolder,
    }),
    file: record?.config?.file,
    tools: tools.length,
    heldTools: tools.filter(({ obstacle }) => obstacle === 'held').length,
    protocolVersion: server.protocolVersion,
    signedIn: ['ready', 'idle'].includes(server.status.state) && signIn?.hasTokens ? true : undefined,
  };
}

/** Of the bundled tools only the PDF ones parse a guest's file, and each job of theirs is confined if it can be. */
function packConfinement({ sandbox }: Registry, name: string): ServerConfinement {
  return name === 'pdf' && !sandbox.obstacle ? 'confined' : 'unconfined';
}

function sourceOf(record: ServerRecord | undefined): ServerView['source'] {
  if (!record) return 'pack';
  if (record.config) return 'file';
  return 'url' in record.identity ? 'url' : 'command';
}
