import type { Finding, Severity } from '../schema/finding.ts';
import { code, text } from './escape.ts';
import { dotted, stacked, strong } from './markdown.ts';

const RANKS: Severity[] = ['critical', 'high', 'medium', 'low'];

export const worstFirst = <F extends Finding>(findings: F[]) =>
  findings.toSorted((a, b) => RANKS.indexOf(a.severity) - RANKS.indexOf(b.severity));

export const findingLine = ({ severity, title, file, line }: Finding) =>
  dotted(strong(severity), text(title, 200), file && code(line ? `${file}:${line}` : file));

export const findingWithDetail = (finding: Finding) => stacked(findingLine(finding), text(finding.detail));
