import type { Call, CallOutcome } from './toolbox.ts';

/** A shorter credential would match ordinary words in a result. */
const SHORTEST = 8;

type Send = (call: Call) => Promise<CallOutcome>;

/** Keeps the credentials that a server was given out of all that it says to a caller. */
export function concealer(credentials: string[]): (call: Call, send: Send) => Promise<CallOutcome> {
  const long = credentials.filter(({ length }) => length >= SHORTEST);
  if (long.length === 0) return (call, send) => send(call);
  // Tools often return JSON as text, where quotes and line breaks are escaped.
  const forms = [...new Set(long.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]))];
  forms.sort((a, b) => b.length - a.length);

  function conceal<T>(value: T): T {
    if (typeof value === 'string')
      return forms.reduce((rest, form) => rest.replaceAll(form, '•••'), value as string) as T;
    if (Array.isArray(value)) return value.map(conceal) as T;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [conceal(key), conceal(part)])) as T;
  }

  return async (call, send) => {
    const outcome = await send({
      ...call,
      onProgress: (progress) => call.onProgress(conceal(progress)),
      ask: (question) => call.ask(conceal(question)),
    });
    try {
      return conceal(outcome);
    } catch {
      return {
        kind: 'failed',
        cause: 'error',
        detail: 'The result is nested too deeply to be checked for credentials.',
      };
    }
  };
}
