import { styleIn } from '../../pipeline/graph/release.ts';
import { isDocsOnly, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Bump } from '../../schema/contract.ts';
import { CONVENTIONAL_TYPES } from '../../schema/style.ts';
import { inert } from '../text/escape.ts';
import { capital } from '../text/names.ts';

const TYPES: Record<Bump, string> = { none: 'chore', patch: 'fix', minor: 'feat', major: 'feat!' };

/** The conventional type of the job as a whole. */
export const typeOfJob = (ledger: Ledger) =>
  isDocsOnly(ledger) ? 'docs' : TYPES[ledger.planDraft?.plan.bump ?? 'none'];

/** A title or a commit's subject, as this repository writes them. `type` is used if a conventional one is missing. */
export function inStyle(ledger: Ledger, raw: string, type: string, most: number): string {
  const { subjects, types = [] } = styleIn(ledger);
  // A scope such as `@acme/core` would mention a team.
  const words = inert(raw.replace(/^(\w+\()@/, '$1'), Infinity).replace(/(?<!\.)\.$/, '');
  const subject = {
    conventional: () => conventional(words, type, [...CONVENTIONAL_TYPES, ...types]),
    lowercase: () => lowercase(words),
    // A first word such as `parseArgs` or `cli:` is a name.
    capitalised: () => words.replace(/^\p{Ll}+(?= )/u, capital),
  }[subjects]();
  return subject.length > most ? `${subject.slice(0, most - 1).replace(/ \S*$|\p{Cs}$/u, '')}…` : subject;
}

const lowercase = (words: string) => words.replace(/^\p{Lu}\p{Ll}*(?![\p{L}\d_])/u, (word) => word.toLowerCase());

/** Release tools act on the `!`, so only the plan decides it. commitlint refuses a capital, unless it is in code. */
function conventional(words: string, type: string, known: string[]): string {
  const [prefix = '', own = '', scope = ''] = /^(\w+)(\([^()]+\))?!?: /.exec(words) ?? [];
  const isTyped = known.includes(own.toLowerCase());
  const rest = lowercase(isTyped ? words.slice(prefix.length) : words).replace(/^\p{Lu}[\p{L}\d_]*/u, '`$&`');
  return `${isTyped ? own.toLowerCase() + scope + (type.endsWith('!') ? '!' : '') : type}: ${rest}`;
}
