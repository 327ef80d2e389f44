import { basename } from 'node:path';
import { looksLocal } from '../../../platform/contract/hosts.ts';
import { serversCommand } from '../advice.ts';
import type { ConfinementHold } from '../contract/confinement.ts';
import type { CommandLaunch } from '../launch.ts';

type Cause = ConfinementHold extends infer Each ? (Each extends unknown ? Omit<Each, 'message'> : never) : never;

const container =
  /(^|[\s/])(docker|docker-compose|podman|nerdctl|finch|distrobox|flatpak)(\.exe)? (.* )?(run|exec|start|mcp|enter)\b/;
const bridge = /\b(mcp-remote|mcp-proxy|supergateway)\b/;

/** Where a server's tools really run: in a process that we start, elsewhere, or here but out of our hands. */
export type Place = 'local' | 'remote' | 'loopback' | 'container' | 'unknown_launch';

export function placeOf(launch: { url: string } | Pick<CommandLaunch, 'command' | 'args'>): Place {
  const isHere = (url: string): boolean => URL.canParse(url) && looksLocal(new URL(url).hostname);
  if ('url' in launch) return isHere(launch.url) ? 'loopback' : 'remote';
  const line = [basename(launch.command), ...launch.args].join(' ');
  if (container.test(line)) return 'container';
  return bridge.test(line) && launch.args.some(isHere) ? 'loopback' : 'local';
}

/** A hold, with a message that gives the commands which would lift it. */
export function holdFor(server: string, cause: Cause): ConfinementHold {
  return { ...cause, message: messageFor(server, cause) };
}

function messageFor(server: string, cause: Cause): string {
  if ('paths' in cause) {
    const each = (flag: string): string[] => cause.paths.flatMap((path) => [flag, path]);
    const [paths, hide] = [cause.paths.join(', '), serversCommand('restrict', server, ...each('--hide'))];
    const allow = (flag: string): string => serversCommand('allow', server, ...each(flag));
    return {
      home: `${server} would show guests all of ${paths}. Allow a folder inside it instead, with "${serversCommand('allow', server, '--read', 'FOLDER')}" or --write. To lend it whole, name it in that command.`,
      credentials: `${server} would show guests ${paths}, which holds credentials. Let it read there with "${allow('--read')}", or leave that out with "${hide}".`,
      state: `${server} seems to keep state in ${paths}, which would look empty once it is confined. Carry it over with "${allow('--write')}", or leave it out with "${hide}".`,
    }[cause.reason];
  }
  const why = {
    no_sandbox: `${server} cannot be confined on this computer. ${cause.detail} Or`,
    loopback: `${server} is reached by an address on this computer, so it cannot be confined. Connect it by its command instead, or`,
    container: `${server} is started through a container engine, so it cannot be confined. Connect it without one, or`,
    unknown_launch: `${server} is not in Hermes's config.yaml, so no confined copy can be started. Add it there, or`,
  }[cause.reason];
  return `${why} let guests' runs reach all that it can, with "${serversCommand('allow', server, '--unconfined')}".`;
}
