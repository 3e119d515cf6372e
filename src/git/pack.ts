import { createInflate } from 'node:zlib';
import { LIMITS } from '../schema/limits.ts';
import { MAX_ENTRIES, TOO_LARGE, TOO_MANY, WorkRefusal } from './work-extent.ts';

const HEADER_BYTES = 12;
const OFFSET_DELTA = 6;
const REF_DELTA = 7;

const malformed = (why: string) => new WorkRefusal(`The bundle is malformed: ${why}.`);

/**
 * Refuses a pack whose objects are too many or too large. Git would build each one in memory to find out, and a delta
 * of a few bytes can ask for gigabytes.
 */
export async function checkPack(pack: Buffer) {
  if (pack.length < HEADER_BYTES || pack.toString('latin1', 0, 4) !== 'PACK') throw malformed('it holds no pack');
  const objects = pack.readUInt32BE(8);
  if (objects > MAX_ENTRIES) throw new WorkRefusal(TOO_MANY);

  let at = HEADER_BYTES;
  let total = 0;
  for (let left = objects; left > 0; left--) {
    const type = ((pack[at] ?? 0) >> 4) & 7;
    const size = varint(pack, at, 4);
    if (total + size.value > LIMITS.resultBytes) throw new WorkRefusal(TOO_LARGE);
    at = size.end;
    if (type === OFFSET_DELTA) at = varint(pack, at).end;
    if (type === REF_DELTA) at += 20;

    const { start, consumed } = await skim(pack.subarray(at), size.value);
    at += consumed;
    // A delta opens with the size of its base, then that of its result.
    const built = type >= OFFSET_DELTA ? varint(start, varint(start, 0).end).value : 0;
    total += Math.max(size.value, built);
  }
  if (total > LIMITS.resultBytes) throw new WorkRefusal(TOO_LARGE);
}

function varint(bytes: Buffer, at: number, firstBits = 7) {
  let value = 0;
  for (let shift = 0, bits = firstBits; shift < 64; shift += bits, bits = 7) {
    const byte = bytes[at++];
    if (byte === undefined) break;
    value += (byte % 2 ** bits) * 2 ** shift;
    if (byte < 0x80) return { value, end: at };
  }
  throw malformed('an object has no readable size');
}

/** Inflates one object, keeping only its first bytes. */
async function skim(bytes: Buffer, size: number) {
  const inflate = createInflate().end(bytes);
  let start = Buffer.alloc(0);
  let inflated = 0;
  try {
    for await (const chunk of inflate as AsyncIterable<Buffer>) {
      if (start.length < 32) start = Buffer.concat([start, chunk.subarray(0, 32)]);
      inflated += chunk.length;
      if (inflated > size) break;
    }
  } catch {
    throw malformed('an object is cut short or damaged');
  }
  if (inflated !== size) throw malformed('an object is not of the size it states');
  return { start, consumed: inflate.bytesWritten };
}
