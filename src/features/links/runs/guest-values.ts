import type { Job } from './dispatch.ts';
import type { Ending } from './endings.ts';
import { redactInput } from './redact-input.ts';

/** An error quotes a file's base64 from its start or its end. */
const FILE_EDGE = 4000;

/** The ending as it may be stored: its detail holds nothing that the guest gave. Never rejects. */
export async function withoutGuestValues(ending: Ending, job: Job, input: unknown): Promise<Ending> {
  if (!ending.detail) return ending;
  const withheld = "The error is not kept, since it could not be checked for the guest's input.";
  return { ...ending, detail: await redact(ending.detail, job, input).catch(() => withheld) };
}

async function redact(detail: string, { run, tool, args, files }: Job, input: unknown): Promise<string> {
  const names = namesIn(tool.inputSchema, new Set([tool.name]));
  const values: string[] = [];

  /** `sent` is what the tool got in this place. For an upload, that has the file's name. */
  function collect(given: unknown, sent: unknown): void {
    if (typeof given === 'string') values.push(given);
    if (typeof given === 'number') values.push(String(given), ...(Math.abs(given) >= 1000 ? [withCommas(given)] : []));
    if (typeof sent === 'string' && sent !== given) {
      const edges = sent.length > 2 * FILE_EDGE ? [sent.slice(0, FILE_EDGE), sent.slice(-FILE_EDGE)] : [sent];
      values.push(...edges.map((text) => files?.hidePaths(text) ?? text));
    }
    if (typeof given !== 'object' || given === null) return;
    for (const [key, member] of Object.entries(given)) {
      if (!Array.isArray(given) && !names.has(key)) values.push(key);
      collect(member, typeof sent === 'object' ? (sent as Record<string, unknown> | null)?.[key] : undefined);
    }
  }

  collect(input, args);
  for (const answer of run.answers) for (const value of Object.values(answer)) collect(value, undefined);
  return redactInput(detail, values, [...names]);
}

function withCommas(number: number): string {
  return String(number).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ',');
}

/** Every key of a schema, among which are its inputs' names. */
function namesIn(schema: unknown, names: Set<string>): Set<string> {
  if (typeof schema !== 'object' || schema === null) return names;
  for (const [key, member] of Object.entries(schema)) {
    if (!Array.isArray(schema)) names.add(key);
    namesIn(member, names);
  }
  return names;
}
