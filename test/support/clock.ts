import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from './service.ts';

/** Lets a test move `Date.now()` in a service that is started with `env`. */
export function movableClock() {
  const folder = tempFolder();
  const [offset, next, preload] = ['offset', 'next', 'clock.mjs'].map((name) => join(folder, name));
  let milliseconds = 0;
  writeFileSync(offset, '0');
  writeFileSync(
    preload,
    `import { readFileSync } from 'node:fs';
    const { now } = Date;
    Date.now = () => now() + Number(readFileSync(${JSON.stringify(offset)}, 'utf8'));`,
  );
  function setAhead(ahead) {
    milliseconds = ahead;
    writeFileSync(next, String(milliseconds));
    renameSync(next, offset);
  }
  return {
    setAhead,
    env: { NODE_OPTIONS: `--import ${pathToFileURL(preload)}` },
    pass: (seconds) => setAhead(milliseconds + seconds * 1000),
  };
}
