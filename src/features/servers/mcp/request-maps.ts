import type { Client } from '@modelcontextprotocol/client';

const CALLS_A_COPY = 64;
/** The SDK's private maps, which have an entry for each open request. It reads them anew at each use. */
export const requestMaps = ['_responseHandlers', '_progressHandlers', '_timeoutInfo'];

/** Call it for each request. It does for the SDK's maps what `BusyMap` does for ours, which halves the cost of collecting. */
export function renewRequestMaps(client: Client, calls: number): void {
  if (calls % CALLS_A_COPY !== 0) return;
  for (const name of requestMaps) Reflect.set(client, name, new Map(Reflect.get(client, name)));
}
