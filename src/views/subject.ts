import type { Ledger } from '../pipeline/ledger.ts';
import { styleIn } from '../pipeline/release.ts';
import type { Bump } from '../schema/contract.ts';
import { CONVENTIONAL_SUBJECT } from '../schema/style.ts';
import { inert } from './escape.ts';
import { capital } from './names.ts';

const TYPES: Record<Bump, string> = { none: 'chore', patch: 'fix', minor: 'feat', major: 'feat!' };

/** The conventional type of the job as a whole. */
export const typeOfJob = ({ route, draft }: Ledger) => (route === 'docs' ? 'docs' : TYPES[draft?.plan.bump ?? 'none']);

/** A title or a commit's subject, as this repository writes them. `type` is used if a conventional one is missing. */
export function inStyle(ledger: Ledger, raw: string, type: string, most: number): string {
  const words = inert(raw, Infinity).replace(/(?<!\.)\.$/, '');
  const own = CONVENTIONAL_SUBJECT.exec(words)?.[0];
  const rest = words.slice(own?.length);
  const subject = {
    conventional: () =>
      `${own?.toLowerCase() ?? `${type}: `}${rest.replace(/^\p{Lu}+/u, (start) => start.toLowerCase())}`,
    lowercase: () => words.replace(/^\p{Lu}(?=\p{Ll}+\b)/u, (start) => start.toLowerCase()),
    // A first word such as `parseArgs` or `cli:` is a name.
    capitalised: () => words.replace(/^\p{Ll}+(?= )/u, capital),
  }[styleIn(ledger).subjects]();
  return subject.length > most ? `${subject.slice(0, most - 1).replace(/ \S*$|\p{Cs}$/u, '')}…` : subject;
}
