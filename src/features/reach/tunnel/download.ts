import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { chmod, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseTarGzip } from 'nanotar';
import { isLoopback } from '../../../platform/contract/hosts.ts';
import { capped } from '../../../platform/system/capped.ts';
import { causeOf, Unreachable } from '../problems.ts';
import { cloudflaredVersion, type Pin } from './release.ts';

const MAX_BYTES = 128 * 1024 * 1024;
const STALL_MILLISECONDS = 60_000;

export interface DownloadOptions {
  /** Absent on a system that has no release. */
  pin: Pin | undefined;
  /** The address that holds a folder for each version. */
  from: string;
  folder: string;
  signal: AbortSignal;
}

/** A cloudflared whose hash has just been checked. It is downloaded if it is missing or was altered. */
export async function verifiedCloudflared({ pin, from, folder, signal }: DownloadOptions): Promise<string> {
  if (!pin) throw new Unreachable('platform_unsupported', `${process.platform} ${process.arch}`);
  const program = join(folder, pin.asset.endsWith('.exe') ? 'cloudflared.exe' : 'cloudflared');
  if (existsSync(program) && (await sha256Of(program)) === pin.program) return program;
  await rm(program, { force: true });

  const partial = join(folder, 'download.partial');
  try {
    await download(`${from.replace(/\/+$/, '')}/${cloudflaredVersion}/${pin.asset}`, partial, signal);
    if (pin.archive) {
      await requireHash(partial, pin.archive);
      const entries = await parseTarGzip(await readFile(partial));
      await writeFile(partial, entries.find(({ name }) => posix.basename(name) === 'cloudflared')?.data ?? '');
    }
    await requireHash(partial, pin.program);
    await chmod(partial, 0o700);
    await rename(partial, program);
    return program;
  } finally {
    await rm(partial, { force: true });
  }
}

async function download(url: string, file: string, signal: AbortSignal): Promise<void> {
  const { Agent, EnvHttpProxyAgent, fetch } = await import('undici');
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('nothing arrived for a minute')), STALL_MILLISECONDS);
  // Node's own fetch ignores HTTPS_PROXY and NO_PROXY.
  const dispatcher = isLoopback(new URL(url).host) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.any([signal, stalled.signal]) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const body = response.body as unknown as AsyncIterable<Uint8Array>;
    await pipeline(
      async function* () {
        for await (const chunk of capped(body, MAX_BYTES, () => new Error('the file is far too large'))) {
          timer.refresh();
          yield chunk;
        }
      },
      createWriteStream(file, { mode: 0o600 }),
    );
  } catch (error) {
    throw new Unreachable('download_failed', causeOf(error));
  } finally {
    clearTimeout(timer);
    await dispatcher.destroy();
  }
}

async function requireHash(file: string, expected: string): Promise<void> {
  const found = await sha256Of(file);
  if (found !== expected) throw new Unreachable('checksum_mismatch', `SHA-256 ${found}`);
}

async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}
