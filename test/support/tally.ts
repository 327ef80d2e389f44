import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './service.ts';

/** Connects `tally-server.mjs`, whose tools are `echo`, `fail`, `changing`, `note` (unannotated) and `wipe`. */
export async function connectTally(service, name = 'tally') {
  const folder = tempFolder();
  // Confined for read-only tools, it can write only to a file that its launch names.
  const callFile = join(folder, 'calls');
  writeFileSync(callFile, '');
  await service.connect(name, process.execPath, join(import.meta.dirname, 'tally-server.mjs'), folder, callFile);
  return {
    /** The arguments of each call so far whose text starts like this. */
    calls: (start = '') =>
      readFileSync(callFile, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ text }) => text.startsWith(start)),
    /** Lets the calls that were given this `waitFor` answer. */
    release: (gate) => writeFileSync(join(folder, gate), ''),
    /** Gives the tool `changing` a new description. */
    reword(description) {
      writeFileSync(join(folder, 'next'), description);
      renameSync(join(folder, 'next'), join(folder, 'description'));
    },
  };
}

/** The files under a folder whose bytes hold a text. */
export function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && bytesOf(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
}

/** The code of the refusal that a request gets, or `accepted`. */
export function codeOf(request) {
  return request.then(
    () => 'accepted',
    (error) => error.code ?? Promise.reject(error),
  );
}

/** A running program may remove a file between the listing and the read. */
function bytesOf(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}
