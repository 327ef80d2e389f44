import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MARKER_START, markerFor } from '../src/platform/vault/contract/secrets.ts';
import { createMasker, type Masker } from '../src/platform/vault/masking/masker.ts';
import { encodings, stillShows } from '../test/support/encodings.ts';
import { sampleSecrets } from '../test/support/sample-secrets.ts';
import { root } from '../test/support/service.ts';
import { type Benchmark, type Figure, interleave, milliseconds, WITHIN_A_FIFTH } from './support/measure.ts';

const MB = 1_000_000;
const CHUNK = 64 * 1024;

function* filesIn(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory() && !entry.name.startsWith('.')) yield* filesIn(join(folder, entry.name));
    else if (entry.isFile() && /\.(md|txt|json|[cm]?[jt]s|css|html|[ch]|map)$/.test(entry.name))
      yield join(folder, entry.name);
  }
}

/** Prose, source, minified code and JSON with hashes in it: the installed packages' own files. */
function ordinaryText(bytes: number): Buffer {
  const text = Buffer.alloc(bytes);
  let size = 0;
  for (const file of filesIn(join(root, 'node_modules'))) {
    size += readFileSync(file).copy(text, size);
    if (size === bytes) return text;
  }
  throw new Error(`The installed packages hold only ${size} bytes of text.`);
}

function stream(masker: Masker, text: Buffer, take: (output: Buffer) => void): void {
  const masking = masker.stream();
  for (let at = 0; at < text.length; at += CHUNK) take(masking.push(text.subarray(at, at + CHUNK)));
  take(masking.end());
}

function liveMemory(): number {
  setFlagsFromString('--expose-gc');
  for (let pass = 0; pass < 2; pass++) runInNewContext('gc')();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / MB;
}

function recall(masker: Masker, secrets: { value: string }[]): Figure[] {
  return Object.entries(encodings).map(([form, encode]) => {
    const missed = secrets.filter(({ value }) => {
      const parts: Buffer[] = [];
      stream(masker, Buffer.from(encode(value)), (part) => parts.push(part));
      const masked = Buffer.concat(parts);
      return !masked.includes(MARKER_START) || stillShows(masked, value, encode);
    });
    return { name: `Recall: ${form}`, ours: 100 - (100 * missed.length) / secrets.length, unit: '%' };
  });
}

export default (async ({ quick }) => {
  const secrets = sampleSecrets(100);
  const build = (): Masker =>
    createMasker(secrets.map(({ name, value }) => ({ value, marker: markerFor(name), inParts: true })));
  const text = ordinaryText((quick ? 5 : 100) * MB);
  const before = liveMemory();
  const masker = build();

  let [falseMasks, chunks] = [0, 0];
  const held: number[] = [];
  const tenth = Math.floor(text.length / CHUNK / 10);
  stream(masker, text, (output) => {
    falseMasks += output.includes(MARKER_START) ? String(output).split(MARKER_START).length - 1 : 0;
    if (++chunks % tenth === 0) held.push(liveMemory() - before);
  });

  // The peer gets its text already decoded, and in one piece.
  const decoded = text.toString('latin1');
  const plain = new RegExp(secrets.map(({ value }) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  const rate = async (work: () => unknown): Promise<number> =>
    text.length / MB / ((await milliseconds(async () => work())) / 1000);
  const rates = await interleave(quick ? 1 : 5, {
    ours: () => rate(() => stream(masker, text, () => {})),
    peer: () => rate(() => decoded.replace(plain, '•••')),
  });
  const { building } = await interleave(quick ? 1 : 3, { building: () => milliseconds(() => build().prepare()) });

  return [
    {
      name: 'Mask 100 secrets in all forms, against one RegExp of the plain values',
      ...rates,
      unit: 'MB/s',
      target: 1,
    },
    { name: 'Build the masker for 100 secrets', ours: building, unit: 'ms' },
    { name: `False masks in ${text.length / MB} MB of ordinary text`, ours: falseMasks, unit: 'masks', limit: 0 },
    {
      name: "The masker's memory at the end, against a tenth of the way",
      ours: held.at(-1),
      peer: held[0],
      unit: 'MB',
      target: WITHIN_A_FIFTH,
    },
    ...recall(masker, secrets.slice(0, quick ? 7 : 100)),
  ];
}) satisfies Benchmark;
