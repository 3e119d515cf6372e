import type { Readable } from 'node:stream';

/** Keeps the end of what these streams print, in bounded memory. The function returned gives it as it stands. */
export function tailOf(streams: Readable[], limit: number) {
  let chunks: Buffer[] = [];
  let bytes = 0;
  const end = () => Buffer.concat(chunks).subarray(-limit);
  const add = (chunk: Buffer) => {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes >= 2 * limit) [chunks, bytes] = [[end()], limit];
  };
  for (const stream of streams) stream.on('data', add);
  return () => end().toString();
}
