import type { TrackedFinding } from '../../pipeline/ledger/ledger.ts';
import { plain, quote } from '../text/escape.ts';
import { blocks } from '../text/markdown.ts';
import { capital, inWords } from '../text/names.ts';

/** The answer in a review thread. Without the agent's own words, it claims no more than the journal knows. */
export function threadReply({ reply = '', owner }: TrackedFinding): string {
  const who = owner ? `the ${inWords(owner.role)}` : 'the agent';
  if (plain(reply)) return blocks(`From ${who}:`, quote(reply, 4000));
  return `${capital(who)} had this comment for the latest revision, and left no reply.`;
}
