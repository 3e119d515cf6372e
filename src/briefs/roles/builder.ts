import { checksOn, commandsOf } from '../../pipeline/graph/checks.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { historyOf, landedContracts, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../../pipeline/orders/request.ts';
import { handoffOf } from '../../pipeline/output/handoff.ts';
import { shareOf } from '../../pipeline/tasks/sprint.ts';
import type { Contract } from '../../schema/contract.ts';
import { ROLES } from '../../schema/role.ts';
import { TaskId, taskOf } from '../../schema/task.ts';
import { describeContribution } from '../contribution.ts';
import { describePrd, outline } from '../documents.ts';
import { describeFeedback } from '../feedback.ts';
import type { BriefInputs } from '../inputs.ts';
import { listing, paragraphs, quote, quoteData, section, type Part } from '../prose.ts';
import { describeWorkspace } from '../workspace.ts';

const MOST_LESSONS = 10;

/** For the builder and the UI builder. */
export function briefBuilder(job: Job, request: OrderRequest, inputs: BriefInputs): string {
  const { ledger } = job;
  const { task, from } = request;
  const { contract } = task;
  const { format } = commandsOf(job);
  const { checks } = checksOn(job, from.baseCode, from.after, contract ? [contract] : []);
  return paragraphs(
    describePrd(ledger.prd?.text, 'What the whole job is for. Your part of it is below.'),
    contract
      ? describeSprint(job, request, contract)
      : listing('What this job has built', 'All of it must keep working.', landedContracts(ledger).map(outline)),
    listing(
      'What judges keep finding',
      'They sent other work in this job back for these. Do not repeat them.',
      lessons(ledger, task.id),
    ),
    checks.length > 0 &&
      section(
        'Commands that will judge your work',
        'They run on a fresh checkout, and one failure sends the work back unread.',
        quote(checks.flatMap(({ kind, run }) => (kind === 'service' ? [] : run)).join('\n'), 'sh'),
        format && paragraphs('Before that, Slipway formats the files that you changed, with:', quote(format, 'sh')),
      ),
    describeContribution(job, request, inputs),
    describeWorkspace(request),
    describeFeedback(ledger, request),
    section('Your task', instructionFor(request)),
  );
}

function describeSprint(job: Job, request: OrderRequest, contract: Contract): Part {
  const { plan } = job.ledger;
  const others = (plan?.sprints ?? []).filter(
    ({ sprint }) => sprint !== contract.sprint && !request.from.after.includes(sprint),
  );
  const handoffs = contract.needs.flatMap((sprint) => {
    const handoff = handoffOf(job, sprint);
    return handoff ? { sprint, summary: handoff.session_summary, pending: handoff.pending_work } : [];
  });
  return paragraphs(
    section('Your contract', quoteData(contract)),
    describeShare(request, contract),
    listing('Handoffs', 'From the sprints that yours builds on. Their work is in your workspace.', handoffs),
    listing(
      'Files that other sprints own',
      'They may be under way now. Leave these files alone unless your contract names them too, and do not depend on their work.',
      others.map(outline),
    ),
  );
}

function describeShare({ task, role }: OrderRequest, contract: Contract): Part {
  const isUi = role !== undefined && ROLES[role].concern === 'ui';
  return (
    task.producers.length > 1 &&
    listing(
      'Your share',
      `Only these deliverables are yours. The ${isUi ? 'builder' : 'UI builder'} makes the others in another workspace, and the two are then joined: ` +
        'a command that needs both halves may fail until then.',
      shareOf(contract, isUi).map(({ file }) => file),
    )
  );
}

function lessons(ledger: Ledger, task: TaskId): string[] {
  const titles = historyOf(ledger, 'judge')
    .filter((evidence) => evidence.task !== task && ['code', 'docs'].includes(taskOf(evidence.task).about))
    .flatMap(({ findings, criteria }) => {
      const restatesCriterion = (title: string) => criteria.some(({ id }) => title.startsWith(`Criterion ${id} `));
      return findings.filter(({ owner, title }) => owner && !restatesCriterion(title)).map(({ title }) => title);
    });
  return [...new Set(titles)].slice(-MOST_LESSONS);
}

function instructionFor({ task, reason, findings }: OrderRequest): string {
  if (reason === 'conflict') return 'Resolve the conflicts, and anything else listed above.';
  if (findings.length > 0) return 'Resolve everything listed above, and break nothing that works.';
  if (reason === 'revise') return 'This sprint landed under an earlier contract. Bring it into line with this one.';
  return task.contract ? `Build sprint ${task.contract.sprint}.` : 'Finish the work in your workspace.';
}
