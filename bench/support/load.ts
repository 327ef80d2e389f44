import { randomUUID } from 'node:crypto';
import { Pool } from 'undici';
import { atFileEnd } from '../../test/support/service.ts';

/** Sends a text to a tool, and resolves with the text that came back. */
export type Echo = (text: string) => Promise<string>;

/** Posts JSON over kept connections. It uses undici's lowest level, to leave the cores to the servers. */
export function poster(url: string, headers: Record<string, string> = {}): (body: unknown) => Promise<string> {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin);
  atFileEnd(() => pool.destroy());
  const allHeaders = { 'content-type': 'application/json', ...headers };
  return (body) =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      pool.dispatch(
        { method: 'POST', path, headers: allHeaders, body: JSON.stringify(body) },
        {
          onRequestStart() {},
          onResponseStart() {},
          onResponseData: (_controller, chunk) => chunks.push(chunk),
          onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
}

/** One call with a text never sent before. A wrong reply throws. */
export async function checkedCall(echo: Echo): Promise<void> {
  const text = randomUUID();
  const reply = await echo(text);
  if (reply !== text) throw new Error(`Sent ${text} and got back ${reply}`);
}

export async function callsPerSecond(echo: Echo, { connections = 32, seconds = 3 } = {}): Promise<number> {
  const start = performance.now();
  let calls = 0;
  async function connection(): Promise<void> {
    for (; performance.now() - start < seconds * 1000; calls++) await checkedCall(echo);
  }
  await Promise.all(Array.from({ length: connections }, connection));
  return calls / ((performance.now() - start) / 1000);
}
