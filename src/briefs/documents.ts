import type { Ledger } from '../pipeline/ledger/ledger.ts';
import { filesOf, type Contract } from '../schema/contract.ts';
import { quote, section, type Part } from './prose.ts';

export const describeIssue = ({ start }: Ledger): Part =>
  start && section('The issue', 'What the person asked for, in their words.', quote(`${start.title}\n\n${start.text}`));

export const describePrd = (prd: string | undefined, lead: string): Part =>
  prd && section('The PRD', lead, quote(prd, 'markdown'));

/** A sprint in few words, for those who work around it. */
export const outline = (contract: Contract) => ({
  sprint: contract.sprint,
  title: contract.title,
  files: filesOf(contract),
});
