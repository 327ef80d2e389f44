import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isolation, networkNamespace } from './isolation.ts';
import { hasSeccompFilter } from './seccomp.ts';

const NOT_INSTALLED = 'it is not installed';

/** A sandbox that shows everything, for trying what works here. */
export const bareSandbox: string[] = ['bwrap', ...isolation, '--ro-bind', '/', '/', '--proc', '/proc'];

/** Runs a command with no variable but `PATH`, and rejects if it fails. */
export async function tryCommand([program, ...args]: string[]): Promise<void> {
  await promisify(execFile)(program as string, args, { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });
}

/** Why a `tryCommand` failed, in words for the owner, or nothing if it worked. */
export function failureOf(attempt: Promise<unknown>): Promise<string | undefined> {
  return attempt.then(
    () => undefined,
    (error) => (error.code === 'ENOENT' ? NOT_INSTALLED : error.stderr?.trim() || error.message),
  );
}

/** Why nothing can be confined here, with the remedy. It is found by trying. */
export async function sandboxObstacle({ network }: { network: boolean }): Promise<string | undefined> {
  if (process.platform === 'darwin') {
    const failure = await failureOf(tryCommand(['sandbox-exec', '-p', '(version 1)(allow default)', '/usr/bin/true']));
    return failure && `sandbox-exec does not work here: ${failure}`;
  }
  if (process.platform !== 'linux') return 'Confinement needs Linux or macOS. On Windows, run Sharelet in WSL.';
  if (!hasSeccompFilter) return 'Confinement needs an x86-64 or ARM64 processor.';
  const routed = [...networkNamespace, '/bin/sh', '-c', 'ip route add local default dev lo && exec "$@"', 'sh'];
  const failure = await failureOf(tryCommand([...(network ? routed : []), ...bareSandbox, 'true']));
  if (!failure) return undefined;
  if (/\bip: .*not found/.test(failure)) return 'Confinement needs iproute2: "sudo apt-get install iproute2".';
  const remedy =
    failure === NOT_INSTALLED
      ? 'Install it, as with "sudo apt-get install bubblewrap".'
      : 'It needs user namespaces. On Ubuntu, give bwrap an AppArmor profile that grants "userns"; docs/confinement.md has one.';
  return `bubblewrap does not work here (${failure}). ${remedy}`;
}

/** Whether bubblewrap can mount an overlay here, which takes a recent version and kernel. */
export async function hasOverlays(): Promise<boolean> {
  return !(await failureOf(
    tryCommand([...bareSandbox, '--overlay-src', '/usr/bin', '--tmp-overlay', '/usr/bin', 'true']),
  ));
}

/** Whether a confined program reaches every port of a public host, which takes nftables. */
export async function reachesEveryPort(): Promise<boolean> {
  const { packetRules } = await import('./namespace.ts');
  return !(await failureOf(tryCommand([...networkNamespace, 'nft', packetRules([80])])));
}
