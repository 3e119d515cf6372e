import type { EvaluatorAnswer, Grades, ReviewAnswer } from '../../schema/answers.ts';
import type { Criterion } from '../../schema/contract.ts';
import type { Evidence, EvidenceOf } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import { parseAnswer } from '../../schema/parse/answer.ts';
import type { PageReport } from '../../schema/result.ts';
import { ROLES } from '../../schema/role.ts';
import { taskOf } from '../../schema/task.ts';
import { identify } from '../graph/owners.ts';
import type { JudgeProof, Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { stateOf } from '../ledger/ledger.ts';
import { hold } from '../ledger/waits.ts';
import type { Delivery, Reading } from './delivery.ts';
import { computeVerdict, designScore, reachesBar } from './verdict.ts';

type Answer = ReviewAnswer & Partial<EvaluatorAnswer> & { grades?: Grades };
type Marked = EvidenceOf<'judge'>['criteria'];

export function readJudgement(job: Job, task: Task, proof: JudgeProof, { ticket, result }: Delivery): Reading {
  const { ledger } = job;
  const parsed = parseAnswer(ROLES[proof.role].answer, result.answer);
  if (!parsed.ok) return { facts: [], malformed: parsed.reasons };
  const answer: Answer = parsed.value;

  const criteria = mark(proof.criteria, answer.criteria ?? []);
  const skipped = proof.criteria.filter(({ id }) => !criteria.some((marked) => marked.id === id));
  if (skipped.length > 0) {
    const ids = skipped.map(({ id }) => id).join(', ');
    const covered = `${criteria.length} of ${proof.criteria.length}`;
    return {
      facts: [],
      malformed: [`The answer covers ${covered} criteria. These need a status and evidence: ${ids}.`],
    };
  }

  const { concern } = ROLES[proof.role];
  const cause = concern === 'ui' && taskOf(task.id).about === 'docs' ? 'docs' : concern;
  const { grades } = answer;
  const isNewPage = proof.pages?.isNew ?? false;
  const unmet = criteria.filter(({ status }) => status === 'FAIL');
  const isBlocking = ({ severity }: Finding) => proof.blocking.includes(severity);
  const found = [...answer.findings, ...unseenPages(proof.pages?.urls ?? [], result.pages, cause)];
  const verdict = computeVerdict({
    said: answer.verdict ?? 'PASS',
    criteria: criteria.length,
    unmet: unmet.length,
    blockingFindings: found.filter((finding) => isBlocking(finding) && !task.ownerOf(finding).deferred).length,
    isRetry: stateOf(ledger, task.id).charged >= 2 && ticket.attempt >= 2,
    grades,
    isNewPage,
  });

  // Whatever kept it from passing must reach an owner as a finding.
  for (const { id, text, evidence } of unmet) {
    found.push({ severity: 'high', cause, title: `Criterion ${id} is not met`, detail: `${text}\n\n${evidence}` });
  }
  if (grades && !reachesBar(grades, isNewPage)) found.push(belowBar(grades, cause));
  const isLowered = verdict !== 'PASS' && !found.some(isBlocking);
  if (isLowered && found.length === 0) {
    found.push({ severity: 'high', cause, title: 'The judge did not pass this work', detail: answer.summary });
  }

  const evidence: Evidence = {
    task: task.id,
    proof: proof.name,
    key: proof.key,
    verdict,
    commit: ticket.from.commit,
    attempt: ticket.attempt,
    order: ticket.id,
    findings: identify(ledger, task, found, (finding) => isLowered || isBlocking(finding)),
    summary: answer.summary,
    criteria,
    grades,
    score: grades && designScore(grades),
    strengths: answer.strengths,
    pages: result.pages.length > 0 ? result.pages : undefined,
  };
  const isHeld = verdict === 'FAIL' && task.producers.length > 0;
  const held = isHeld ? hold(ledger, { rule: 'failed', task: task.id, detail: answer.summary }) : [];
  return { facts: [{ type: 'proved', evidence }, ...held] };
}

/** A criterion that is listed twice counts as failed if either says so. */
function mark(criteria: Criterion[], results: EvaluatorAnswer['criteria']): Marked {
  const byId = new Map<string, EvaluatorAnswer['criteria'][number]>();
  for (const result of results) if (byId.get(result.id)?.status !== 'FAIL') byId.set(result.id, result);
  return criteria.flatMap(({ id, text }) => {
    const result = byId.get(id);
    return result ? [{ ...result, text }] : [];
  });
}

/** A page that nobody has seen cannot pass. */
function unseenPages(urls: string[], pages: PageReport[], cause: Finding['cause']): Finding[] {
  const unseen =
    pages.length === 0 ? urls.map((url) => ({ url, error: '' })) : pages.filter((page) => !page.screenshot);
  return unseen.map(({ url, error }) => ({
    severity: 'high',
    cause,
    title: `${url} did not load`,
    detail: error ?? '',
  }));
}

const belowBar = (grades: Grades, cause: Finding['cause']): Finding => ({
  severity: 'high',
  cause,
  title: 'The design is below the bar',
  detail: Object.entries(grades)
    .map(([name, { score, evidence }]) => `${name} ${score}/5: ${evidence}`)
    .join('\n'),
});
