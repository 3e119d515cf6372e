/** All of a stream, or undefined as soon as it runs past `maxBytes`. */
export async function readAtMost(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The end of a stream, holding no more than that in memory. */
export async function readTail(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  let tail = Buffer.alloc(0);
  for await (const chunk of stream) tail = Buffer.concat([tail, chunk]).subarray(-maxBytes);
  return tail;
}
