import { stringify } from 'lossless-json';
import { type ContentBlock, type RunResult, runFileScheme } from '../../platform/contract/tool-data.ts';
import { type Data, dataIn, dataOf, isNested, isRecord, sameData } from './data.ts';
import { fileNameFor } from './download.ts';

/** One thing to show. `name` is set where the tool returned it as a file. */
export type Part =
  | { kind: 'text'; text: string; markdown?: boolean; name?: string }
  | { kind: 'data'; data: Data; text?: string; name?: string }
  | { kind: 'image' | 'audio' | 'bytes'; base64: string; mimeType: string; name: string }
  | { kind: 'run-file'; id: string; name: string; bytes?: number }
  | { kind: 'link'; uri: string; name: string; description?: string };

/** Every block in its order, then whatever the structured content adds to them. */
export function partsOf({ content, structuredContent: given, presentation }: RunResult): Part[] {
  const parts = content.map(partOf).filter((part) => part.kind !== 'text' || part.name || part.text !== '');
  if (given === undefined) return parts;
  const structuredContent = dataOf(given);
  if (presentation === 'text' && isRecord(structuredContent) && typeof structuredContent.text === 'string') {
    const { text, ...rest } = structuredContent;
    const others = parts.filter((part) => !repeats(part, structuredContent) && !repeats(part, text));
    const details: Part[] = Object.keys(rest).length > 0 ? [{ kind: 'data', data: rest }] : [];
    return [{ kind: 'text', text, markdown: false }, ...others, ...details];
  }
  const shown = parts.map(shownValue);
  if (shown.some((value) => sameData(value, structuredContent))) return parts;
  if (!isRecord(structuredContent)) return [...parts, { kind: 'data', data: structuredContent }];

  // Many servers wrap a copy of their blocks in one property, such as `result` or `content`.
  const fields = Object.entries(structuredContent);
  if (fields.length === 1) {
    const wrapped = fields[0]?.[1];
    if (sameData(wrapped, content) || (parts.length === 1 && spells(parts[0], wrapped))) return parts;
    if (parts.length > 0 && sameData(shown, wrapped)) return [{ kind: 'data', data: shown as Data[] }];
  }
  const added = fields.filter(([, value]) => !parts.some((part) => repeats(part, value)));
  return added.length === 0 ? parts : [...parts, { kind: 'data', data: Object.fromEntries(added) }];
}

/** What Copy gives: the tool's words if it wrote any, without the JSON copy of its data, and otherwise that data. */
export function textToCopy(parts: Part[], { structuredContent }: RunResult): (() => string) | undefined {
  const readable = parts.filter((part) => part.kind === 'text' || part.kind === 'data');
  const inline = readable.some(({ name }) => !name) ? readable.filter(({ name }) => !name) : readable;
  const data = structuredContent === undefined ? undefined : dataOf(structuredContent);
  const words = inline.filter((part) => part.kind === 'text' || (part.text && !sameData(part.data, data)));
  const chosen = words.length > 0 ? words : inline;
  if (chosen.length === 0) return undefined;
  return () => chosen.map((part) => (part.kind === 'text' ? part.text : copyOfData(part))).join('\n\n');
}

/** A record that only wraps a text, such as `{"result": "…"}`, stands for that text. */
function copyOfData({ data, text }: Extract<Part, { kind: 'data' }>): string {
  const values = isRecord(data) ? Object.values(data) : [data];
  if (values.length === 1 && typeof values[0] === 'string') return values[0];
  return text ?? stringify(data, null, 2) ?? '';
}

function shownValue(part: Part): Data | undefined {
  if (part.kind === 'data') return part.data;
  return part.kind === 'text' ? part.text : undefined;
}

function spells(part: Part | undefined, value: unknown): boolean {
  return part?.kind === 'text' && value !== null && !isNested(value) && part.text === String(value);
}

function repeats(part: Part, value: Data): boolean {
  return ('text' in part && part.text === value) || (part.kind === 'data' && sameData(part.data, value));
}

function partOf(block: ContentBlock): Part {
  switch (block.type) {
    case 'text':
      return textPart(block.text);
    case 'image':
    case 'audio':
      return binaryPart(block.data, block.mimeType, fileNameFor(block.type, block.mimeType));
    case 'resource': {
      const { uri, mimeType, text, blob = '' } = block.resource;
      const name = fileNameFor(uri, mimeType ?? (text === undefined ? '' : 'text/plain'));
      if (text === undefined) return binaryPart(blob, mimeType ?? '', name);
      const part = textPart(text);
      return part.kind === 'text' && mimeType
        ? { ...part, name, markdown: mimeType.startsWith('text/markdown') }
        : { ...part, name };
    }
    case 'resource_link':
      return block.uri.startsWith(runFileScheme)
        ? { kind: 'run-file', id: block.uri.slice(runFileScheme.length), name: block.name, bytes: block.size }
        : { kind: 'link', uri: block.uri, name: block.name, description: block.description };
  }
}

function textPart(text: string): Extract<Part, { kind: 'text' | 'data' }> {
  const data = dataIn(text);
  return data ? { kind: 'data', data, text } : { kind: 'text', text };
}

function binaryPart(base64: string, declaredType: string, name: string): Part {
  const [, mimeType = '', kind] = /^((image|audio)\/[\w.+-]+)\s*(;|$)/.exec(declaredType.toLowerCase()) ?? [];
  return { kind: kind === 'image' || kind === 'audio' ? kind : 'bytes', base64, mimeType, name };
}
