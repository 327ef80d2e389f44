import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FolderInUse, lockFolder } from '../../src/platform/store/lock.ts';
import { removeTree } from '../../src/platform/system/remove-tree.ts';
import { atFileEnd } from '../support/service.ts';

/** Records hold whole paths, so a kept folder is made and opened at one place that any machine has. */
export const place = '/tmp/sharelet-kept-format';
export const at = (...names) => join(place, ...names);
export const archiveOf = (format) => join(import.meta.dirname, `${format}.tar.gz`);

/** With an overlay's marks, and no account's name. */
export const tarFlags = ['--xattrs', '--xattrs-include=user.*', '--numeric-owner', '--no-same-owner', '-C', place];

/** Waits until no other checkout on this machine is using the place. The system frees the lock if this process dies. */
export async function takePlace() {
  for (;;) {
    try {
      return atFileEnd(lockFolder(`${place}.lock`, 0));
    } catch (error) {
      if (!(error instanceof FolderInUse)) throw error;
      await sleep(500);
    }
  }
}

export async function clearPlace() {
  await removeTree(place);
  atFileEnd(() => removeTree(place));
  mkdirSync(at('programs'), { recursive: true });
  symlinkSync(process.execPath, at('programs/node'));
  symlinkSync(
    join(import.meta.dirname, '../../src/features/links/test/inputs/file-server.mjs'),
    at('programs/server.mjs'),
  );
}

/** What depends on the ports and processes of one run of the service. */
const passing = new Set([
  'url',
  'localUrl',
  'connectedAt',
  'protocolVersion',
  'failures',
  'guestOrigin',
  'tailscaleInstalled',
  'rings',
  'extensionFolder',
  'address',
  'busy',
]);

export function lasting(reply) {
  return JSON.parse(JSON.stringify(reply, (key, value) => (passing.has(key) || value === 'ready' ? undefined : value)));
}
