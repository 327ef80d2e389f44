import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import mime from 'mime/lite';
import { parseExact, stringifyExact, unmarkNumbers } from '../../platform/contract/exact-numbers.ts';
import { isJsonObject, type Json, type JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';
import { isInside } from '../../platform/system/is-inside.ts';

type Block = CallToolResult['content'][number];

const KINDS = ['images', 'audio', 'videos', 'documents'];
const CACHES = [...KINDS.map((kind) => join('cache', kind)), 'image_cache', 'audio_cache', 'document_cache'];
/** Some file systems keep times to two seconds. */
const CLOCK_SLACK_MILLISECONDS = 2000;
const MOST_FILES = 100;
const fileMark = /^MEDIA:[ \t]*(.+)$|^\[MCP resource saved to (.{1,1000}?) \([^()]{0,200}\) — .{0,100}\]$/gm;

export interface ResultOrigin {
  home: string;
  isMcp: boolean;
  startedAt: number;
}

/** The text that a Hermes tool returned, as an MCP result. Resolves to nothing if its files are too large. */
export async function fromHermesResult(raw: string, origin: ResultOrigin): Promise<CallToolResult | undefined> {
  const data = jsonIn(raw);
  if (isJsonObject(data) && data.error) {
    return { isError: true, content: [{ type: 'text', text: textOf(data.error) }] };
  }
  const paths = new Set<string>();
  // A guest learns a file's name at most, never where it is.
  const withoutPaths = (_key: string, value: unknown): unknown =>
    typeof value === 'string'
      ? value.replace(fileMark, (_mark, media, resource) => {
          const path: string = (media ?? resource).trim();
          if (paths.size < MOST_FILES) paths.add(path);
          return `[${basename(path)}]`;
        })
      : value;
  const clean = JSON.parse(JSON.stringify(data ?? raw), withoutPaths) as Json;

  const files: Block[] = [];
  let room = limits.resultBytes - raw.length;
  for (const path of paths) {
    const file = await cachedFile(path, origin);
    if (!file) continue;
    room -= (file.size * 4) / 3;
    if (room < 0) return undefined;
    files.push(blockOf(file.path, await readFile(file.path, 'base64')));
  }

  if (!origin.isMcp || !isJsonObject(clean)) {
    // The text stays as the tool wrote it, so that no long number loses a digit.
    return { content: [{ type: 'text', text: paths.size > 0 ? textOf(clean) : raw }, ...files] };
  }
  // Hermes's own tools for resources and prompts give their data as it is.
  const {
    result = 'structuredContent' in clean ? '' : clean,
    structuredContent = isJsonObject(result) ? result : undefined,
  } = clean;
  const content: Block[] = [{ type: 'text', text: textOf(result) }, ...files];
  return { content, structuredContent: structuredContent as JsonObject | undefined };
}

/** Any tool can print a path, and the cache also holds the owner's own media, so only this run's files count. */
async function cachedFile(
  path: string,
  { home, startedAt }: ResultOrigin,
): Promise<{ path: string; size: number } | undefined> {
  const [real, root] = await Promise.all([realpath(path).catch(() => undefined), realpath(home)]);
  if (!real || !CACHES.some((cache) => isInside(join(root, cache), real))) return undefined;
  const stats = await stat(real);
  const isThisRuns = stats.mtimeMs >= startedAt - CLOCK_SLACK_MILLISECONDS;
  return stats.isFile() && stats.nlink === 1 && isThisRuns ? { path: real, size: stats.size } : undefined;
}

function blockOf(path: string, data: string): Block {
  const mimeType = mime.getType(path) ?? 'application/octet-stream';
  const [type] = mimeType.split('/');
  if (type === 'image' || type === 'audio') return { type, data, mimeType };
  return { type: 'resource', resource: { uri: `file:///${basename(path)}`, mimeType, blob: data } };
}

function jsonIn(text: string): Json | undefined {
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

function textOf(value: Json): string {
  return typeof value === 'string' ? unmarkNumbers(value) : stringifyExact(value);
}
