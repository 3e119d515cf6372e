import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import { command } from '../text/names.ts';

const WAYS = {
  command: { action: `Comment ${command('resume')} to carry on.`, commands: ['resume'] },
  'issue-closed': { action: 'Reopen the issue to carry on.', commands: [] },
  'pull-closed': { action: 'Reopen the pull request to carry on, restoring its branch if need be.', commands: [] },
};

/** How a cancelled job comes back. `resume` is refused while its issue or pull request is closed. */
export const resumeInstructions = ({ end }: Ledger): { action: string; commands: string[] } =>
  WAYS[end?.cause ?? 'command'];
