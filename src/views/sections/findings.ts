import { isOpen, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Finding, Severity } from '../../schema/finding.ts';
import type { TaskId } from '../../schema/task.ts';
import { codeSpan, text } from '../text/escape.ts';
import { dotted, stacked, strong } from '../text/markdown.ts';

const RANKS: Severity[] = ['critical', 'high', 'medium', 'low'];

export const worstFirst = <F extends Finding>(findings: F[]) =>
  findings.toSorted((a, b) => RANKS.indexOf(a.severity) - RANKS.indexOf(b.severity));

/** What a hold leaves open. A question that a person has answered is not among it. */
export const stillOpen = ({ findings }: Ledger, task: TaskId | undefined) =>
  worstFirst(
    [...findings.values()].filter(
      (each) => isOpen(each) && !(each.source === 'producer' && each.decision) && (!task || each.owner?.task === task),
    ),
  );

export const findingLine = ({ severity, title, file, line }: Finding) =>
  dotted(strong(severity), text(title, 200), file && codeSpan(line ? `${file}:${line}` : file));

export const findingWithDetail = (finding: Finding) => stacked(findingLine(finding), text(finding.detail));
