import { isVisualDeliverable } from '../../src/guards/paths.ts';
import type { Job } from '../../src/pipeline/ledger/job.ts';
import type { OrderRequest } from '../../src/pipeline/orders/request.ts';
import type { Contract, Plan } from '../../src/schema/contract.ts';
import type { Finding } from '../../src/schema/finding.ts';
import type { Check } from '../../src/schema/order.ts';
import type { CheckResult, Result } from '../../src/schema/result.ts';
import type { Role } from '../../src/schema/role.ts';
import type { Ticket } from '../../src/schema/work.ts';
import { isConflicted, type Edits, type Files } from './git.ts';

/** What an agent is called with. */
export interface Call extends OrderRequest {
  job: Job;
  role: Role;
  ticket: Ticket;
  files: Files;
}

/** What it does. Whatever is left out is done well. */
export type Act = Partial<Result> & {
  edits?: Edits;
  minutes?: number;
  /** The run finishes and the runner keeps its result, but the artifact never arrives. */
  isDropped?: boolean;
};
export type Agent = (call: Call) => Act | undefined;

export const sprint = (
  number: number,
  { files = [`src/part-${number}.js`], ...rest }: Partial<Contract> & { files?: string[] } = {},
): Contract => ({
  sprint: number,
  title: `Part ${number}`,
  complexity: 'complex',
  needs: [],
  verify: [`node verify-${number}.js`],
  deliverables: files.map((file) => ({
    file,
    description: `Write ${file}`,
    action: 'create',
    acceptance: ['It works', 'It is tested'],
  })),
  ...rest,
});

export const planOf = (...sprints: Contract[]): Plan => ({ bump: 'minor', commands: { test: 'npm test' }, sprints });

export const finding = (rest: Partial<Finding> = {}): Finding => ({
  severity: 'high',
  cause: 'code',
  title: 'Empty input crashes it',
  detail: 'It reads the first item without looking.',
  ...rest,
});

export const grades = (coherence: number, originality = coherence, craft = coherence, functionality = coherence) =>
  Object.fromEntries(
    Object.entries({ coherence, originality, craft, functionality }).map(([name, score]) => [
      name,
      { score, evidence: 'Seen at both widths.' },
    ]),
  );

/** Any judge's answer: a pass, but for the first `unmet` criteria and whatever else is given. */
export const judgement = (
  { proof }: OrderRequest,
  { unmet = 0, ...rest }: { unmet?: number; [field: string]: unknown } = {},
): Act => ({
  answer: {
    verdict: 'PASS',
    summary: 'Checked.',
    findings: [],
    criteria: (proof?.kind === 'judge' ? proof.criteria : []).map(({ id }, index) => ({
      id,
      status: index < unmet ? 'FAIL' : 'PASS',
      evidence: 'Ran it.',
    })),
    grades: grades(4),
    ...rest,
  },
});

export const question = { text: 'Which store?', options: ['SQLite', 'A JSON file'], recommendation: 'SQLite' };

export const isBroken = (text: string) => isConflicted(text) || /BUG|CLASH|CI-RED|PLACEHOLDER/.test(text);

/** An agent that does its job: it writes its deliverables, and mends whatever is broken. */
export function diligent(call: Call, plan: Plan): Act {
  const { role, task, ticket, files, findings, proof } = call;
  if (proof) return judgement(call);
  const replies = findings.map(({ id }) => ({ id, text: 'Done.' }));
  if (role === 'prd-writer')
    return { answer: { title: 'A to-do list', prd: `# A to-do list\n\nDraft ${ticket.id}.`, replies } };
  if (role === 'planner') return { answer: { ...plan, replies } };

  const own = task.contract?.deliverables
    .filter((each) => task.producers.length === 1 || isVisualDeliverable(each) === (role === 'ui-builder'))
    .map(({ file }) => file);
  const usual = { builder: 'src/mended.js', 'ui-builder': 'site/mended.css', 'doc-writer': 'README.md' }[
    role as string
  ]!;
  const isAlone =
    task.producers.length === 1 || (role === 'builder' && findings.length > 0 && ticket.reason !== 'conflict');
  const broken = Object.keys(files).filter(
    (path) => isBroken(files[path]) && (isAlone || findings.some(({ file }) => file === path)),
  );
  const edits = Object.fromEntries([...(own ?? [usual]), ...broken].map((path) => [path, `by order ${ticket.id}`]));
  return { answer: { status: 'ready', summary: `Wrote ${Object.keys(edits).join(', ')}.`, replies }, edits };
}

/** A tree is red if a file says BUG, or if two say CLASH. */
export function isRed(files: Files): boolean {
  const texts = Object.values(files);
  return (
    texts.some((text) => text.includes('BUG') || isConflicted(text)) ||
    texts.filter((text) => text.includes('CLASH')).length > 1
  );
}

export const runChecks = (checks: Check[], files: Files): CheckResult[] =>
  checks.map((check) => {
    const status = check.run.startsWith('missing')
      ? 'unstartable'
      : check.kind !== 'setup' && isRed(files)
        ? 'failed'
        : 'passed';
    return { ...check, status, output: status === 'passed' ? '' : 'expected 2, got 3', seconds: 1 };
  });
