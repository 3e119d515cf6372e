import { createHash } from 'node:crypto';
import { sha256 } from '../schema/hash.ts';
import { FORMAT, parseLine, type Seal } from './line.ts';

/** Enough to recognise a text at the start of a longer one. */
export interface Fingerprint {
  length: number;
  digest: string;
}

/** What the lines of one job amount to. */
export interface Chain extends Fingerprint {
  facts: unknown[];
  state: 'intact' | 'forged' | 'newer';
  lastLine: string;
  /** The hash of each `accepted` line that verifies. */
  anchors: string[];
}

const EMPTY: Chain = { length: 0, digest: sha256(''), facts: [], state: 'intact', lastLine: '', anchors: [] };

export const continues = (text: string, { length, digest }: Fingerprint) => sha256(text.slice(0, length)) === digest;

const isAnchor = (fact: object) => 'type' in fact && fact.type === 'accepted';

/** A fact is tied to the previous line. An anchor is tied to all the text before it, and so vouches for it. */
const linkOf = (fact: object, lastLine: string, digest: () => string) =>
  isAnchor(fact) ? `text ${digest()}` : `line ${lastLine}`;

/** Verifies whole lines. If the text continues `known`, only the new lines are read. */
export function verify(text: string, seal: Seal, known = EMPTY): Chain {
  const hash = createHash('sha256').update(text.slice(0, known.length));
  const digest = () => hash.copy().digest('hex');
  if (digest() !== known.digest) return verify(text, seal);

  const facts = [...known.facts];
  const anchors = [...known.anchors];
  let { state, lastLine } = known;
  for (const line of text.slice(known.length).split('\n').slice(0, -1)) {
    const parsed = parseLine(line);
    if (typeof parsed?.format === 'number' && parsed.format !== FORMAT) state = 'newer';
    else if (parsed) facts.push(parsed.fact);

    if (state !== 'newer') {
      if (!parsed || !seal.verifies(line, linkOf(parsed.fact, lastLine, digest))) state = 'forged';
      else if (isAnchor(parsed.fact)) {
        state = 'intact';
        anchors.push(sha256(line));
      }
    }
    hash.update(`${line}\n`);
    lastLine = line;
  }
  // A copy, because a slice would keep the whole text in memory.
  return { length: text.length, digest: digest(), facts, state, lastLine: Buffer.from(lastLine).toString(), anchors };
}

/** The text with those facts signed and added. */
export function append(text: string, facts: readonly object[], seal: Seal): string {
  let lastLine = text.slice(text.lastIndexOf('\n', text.length - 2) + 1, -1);
  for (const fact of facts) {
    lastLine = seal.sign(
      fact,
      linkOf(fact, lastLine, () => sha256(text)),
    );
    text += `${lastLine}\n`;
  }
  return text;
}
