import type { Rule } from '../state/records.ts';
import type { Bare } from './bare.ts';

/** The stand-in has no keys. A commit counts as verified if it has any signature. */
const SIGNATURE = 'gpgsig -----BEGIN PGP SIGNATURE-----\n \n stand-in\n -----END PGP SIGNATURE-----';

export const UNSIGNED = 'Commits must have verified signatures.';

export const asksForSignatures = ({ type }: Rule) => type === 'required_signatures';

export async function sign(repo: Bare, commit: string) {
  const text = (await repo.run(['cat-file', 'commit', commit])).bytes.toString();
  const input = text.replace('\n\n', `\n${SIGNATURE}\n\n`);
  return (await repo.run(['hash-object', '-w', '-t', 'commit', '--stdin'], { input })).text();
}

export async function areSigned(repo: Bare, range: string) {
  const commits = (await repo.run(['rev-list', '--header', range])).text().split('\0').filter(Boolean);
  return commits.every((commit) => /^gpgsig /m.test(commit));
}
