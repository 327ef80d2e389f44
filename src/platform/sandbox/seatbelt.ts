import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
// The package's own manager holds one policy for a whole process, and we run many.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { isInside } from '../system/is-inside.ts';
import { shellQuoted } from '../system/shell-quoted.ts';
import { spawnTethered } from '../system/tether.ts';
import type { Confined, Mount, Policy } from './policy.ts';
import { createProxy, proxyVariables } from './proxy.ts';

/** Confines on macOS, which cannot mount: a path is open or closed where it lies. The way out is a proxy. */
export async function start(policy: Policy, command: string[]): Promise<Confined> {
  const { network, cwd, env } = policy;
  const blocked = new Set<string>();
  let proxy: Server | undefined;
  if (network) {
    const refusal = (target: string): string => `This server may not reach ${target}.`;
    proxy = createProxy({ rules: () => network, onBlocked: (target) => blocked.add(target), refusal });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  }
  const line = seatbeltCommand(policy, command, (proxy?.address() as AddressInfo | undefined)?.port);
  const { child, end } = spawnTethered('/bin/sh', ['-c', `exec ${line}`], { cwd, env });
  child.once('close', () => proxy?.close().closeAllConnections());
  if (!child.stdio) await once(child, 'spawn');
  return {
    child,
    signal: () => void end(),
    async blockedHosts() {
      const hosts = [...blocked];
      blocked.clear();
      return hosts;
    },
  };
}

/** A shell line that runs the command under `sandbox-exec`, with the profile that sandbox-runtime writes. */
export function seatbeltCommand(policy: Policy, command: string[], proxyPort?: number): string {
  const { mounts, env, ownLoopback } = policy;
  const pathsOf = (...kinds: Mount['kind'][]): string[] =>
    mounts.filter(({ kind }) => kinds.includes(kind)).map((mount) => ('source' in mount && mount.source) || mount.path);
  const [hidden, readable, writable] = [pathsOf('hidden'), pathsOf('read', 'sealed', 'overlay'), pathsOf('write')];
  const patterned = [...hidden, ...readable, ...writable].find((path) => /[*?[\]]/.test(path));
  if (patterned) throw new Error(`The sandbox would read ${patterned} as a pattern. Rename it, without * ? [ or ].`);
  const siblings = mounts.flatMap((mount) => (mount.kind === 'write' && mount.siblings ? `${mount.path}*` : []));
  const isUnder = (folders: string[]) => (path: string) => folders.some((folder) => isInside(folder, path));
  // A denial wins over any path beneath it.
  const leadsToWritable = (folder: string): boolean => writable.some((path) => isInside(folder, path));
  // The package sets these for a proxy and a temp folder of its own.
  const variables = { ...(proxyPort && proxyVariables(proxyPort, '')), TMPDIR: env.TMPDIR ?? '/tmp' };
  const words = ['env', ...Object.entries(variables).map((pair) => pair.join('=')), ...command];
  return wrapCommandWithSandboxMacOS({
    command: `exec ${words.map(shellQuoted).join(' ')}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    httpProxyPort: proxyPort,
    allowLocalBinding: ownLoopback,
    allowPty: true,
    // Go programs check certificates through trustd.
    allowMachLookup: ['com.apple.trustd.agent'],
    readConfig: { denyOnly: hidden, allowWithinDeny: [...readable, ...writable, ...siblings].filter(isUnder(hidden)) },
    writeConfig: {
      allowOnly: [...writable, ...siblings, '/dev/null', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/fd'],
      denyWithinAllow: [...hidden, ...readable].filter((path) => isUnder(writable)(path) && !leadsToWritable(path)),
    },
  });
}
