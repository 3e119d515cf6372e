import type { RefMove } from './ref-moves.ts';

/** Git's framing, on latin1 strings so that a character is a byte. */
const FLUSH = '0000';
const frame = (line: string) => (line.length + 4).toString(16).padStart(4, '0') + line;

function linesOf(bytes: Buffer) {
  const lines = [];
  for (let at = 0, length; (length = Number.parseInt(bytes.toString('latin1', at, at + 4), 16)); at += length) {
    lines.push(bytes.toString('latin1', at + 4, at + length));
  }
  return lines;
}

/** The ref updates that a push asks for. */
export const movesIn = (request: Buffer): RefMove[] =>
  linesOf(request).flatMap((line) => {
    const [command = ''] = Buffer.from(line, 'latin1').toString().split('\0');
    const [before, after, ref] = command.trimEnd().split(' ');
    return before && after && ref ? [{ before, after, ref }] : [];
  });

const REPORT_BAND = '\u0001';
const MESSAGE_BAND = '\u0002';
const MAX_BAND_BYTES = 65_000;

/** GitHub gives its reason for refusing a ref in that ref's status. Git gives "hook declined", and the reason apart. */
export function withReasonsInline(reply: Buffer) {
  const band = (id: string) =>
    linesOf(reply)
      .flatMap((line) => (line.startsWith(id) ? [line.slice(1)] : []))
      .join('');
  const reason = /refusing to allow .*/.exec(band(MESSAGE_BAND))?.[0];
  if (!reason) return reply;
  const statuses = linesOf(Buffer.from(band(REPORT_BAND), 'latin1'));
  const report = statuses.map((status) => frame(status.replace('hook declined', () => reason))).join('') + FLUSH;
  const chunks = report.match(new RegExp(`.{1,${MAX_BAND_BYTES}}`, 'gs')) ?? [];
  return Buffer.from(chunks.map((chunk) => frame(REPORT_BAND + chunk)).join('') + FLUSH, 'latin1');
}
