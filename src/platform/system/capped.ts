type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Passes a stream's chunks on. In place of the one that goes over `maxBytes`, it ends the source and throws. */
export async function* capped(source: Chunks, maxBytes: number, tooLarge: () => Error): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of source) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge();
    yield chunk;
  }
}

/** All of a stream, if it has at most `maxBytes`. */
export async function readCapped(source: Chunks, maxBytes: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of capped(source, maxBytes, tooLarge)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
