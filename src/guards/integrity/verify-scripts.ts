import { namedBy, type GuardInput } from '../checks/check.ts';
import { inTestFolder } from '../paths.ts';
import type { Fault } from '../red.ts';
import { changedBehind } from './command-scripts.ts';

const CHECKING = String.raw`(?:tests?|checks?|verify|validate|lint|smoke|e2e|acceptance|ci)(?![a-z])`;
/** A `verify` often runs the product, which may be a script too. So a file must be named as a check. */
const CHECK_NAME = new RegExp(
  String.raw`^(?:run[-_]?)?${CHECKING}[^/]*$|(?:^|/)(?:scripts?|tools?)/(?:.*[-_./])?${CHECKING}|^(?:\.?ci|checks|verify)/`,
  'i',
);
/** Such as the "test" script that `npm init` writes. */
const RUNS_NOTHING = /^(?:echo [^&|;]*|true|exit \d)?(?:(?:&&|;) *exit \d)?$/;

/** Scripts that the base has, that a `verify` command relies on, and that are not as they were. */
export async function changedVerifyScripts({ verify = [], before, after, contract }: GuardInput): Promise<Fault[]> {
  const inContract = namedBy(contract);
  const isGuardedFile = (file: string) => (CHECK_NAME.test(file) || inTestFolder(file)) && !inContract(file);
  return (await changedBehind(verify, before, after))
    .filter(
      ({ file, name, was }) => was !== undefined && !RUNS_NOTHING.test(was) && (name !== file || isGuardedFile(file)),
    )
    .map(({ file, name }) => ({
      file,
      title: 'Script behind a verify command changed',
      detail: `A sprint's verify command runs ${name}, so it must stay as it was. Undo your change to it.`,
    }));
}
