import type { Parsed } from '../problem.ts';

export const refuse = (file: string, message: string, line?: number): Parsed<never> => ({
  ok: false,
  problems: [{ file, line, message }],
});

/** A file's text, the same with or without a byte-order mark and CRLF. */
export function readText(file: string, bytes: Uint8Array, limit: number): Parsed<string> {
  if (bytes.length > limit) return refuse(file, `The file is larger than the limit of ${limit / 1024} KB.`);
  try {
    return { ok: true, value: new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n') };
  } catch {
    return refuse(file, 'The file is not UTF-8 text. Save it with the UTF-8 encoding.', 1);
  }
}
