import { isDocumentation } from '../paths.ts';
import { red } from '../red.ts';
import { findSecrets } from '../secrets.ts';
import { outcome, type Release, type RowOutcome } from './row.ts';

/** No added line holds a credential. */
export async function secretsRow({ changes, pages = [] }: Release): Promise<RowOutcome> {
  const findings = (await findSecrets(changes)).map(({ file, line, rule }) =>
    red(isDocumentation(file, pages) ? 'docs' : 'code', {
      file,
      line,
      title: 'Credential in an added line',
      detail: `This line holds a credential (${rule}). Remove it, and read it from the environment if it is needed.`,
    }),
  );
  return outcome(findings, 'No credential in any added line.');
}
