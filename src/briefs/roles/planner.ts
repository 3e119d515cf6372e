import type { Job } from '../../pipeline/ledger/job.ts';
import { landedContracts, ownedBy, stateOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../../pipeline/orders/request.ts';
import { configuredCommands } from '../../schema/config.ts';
import { sprintOf } from '../../schema/task.ts';
import { describeSubjects } from '../contribution.ts';
import { describePrd } from '../documents.ts';
import { describeFeedback } from '../feedback.ts';
import type { BriefInputs } from '../inputs.ts';
import { listing, paragraphs, quote, quoteData, section, type Part } from '../prose.ts';
import { describeReleaseToPlanner } from '../release.ts';

export function briefPlanner(job: Job, request: OrderRequest, inputs: BriefInputs): string {
  const { ledger } = job;
  const { refused } = stateOf(ledger, request.task.id);
  return paragraphs(
    describePrd(ledger.prd?.text, 'What the plan must deliver.'),
    listing(
      'Left over from recent jobs',
      'Take up an item only if this PRD needs it. The rest is not your scope.',
      inputs.pendingWork.filter(({ items }) => items.length > 0),
    ),
    describeCommands(job),
    describeReleaseToPlanner(job),
    describeSubjects(inputs, 'the `title` of the plan and of each sprint'),
    describeProgress(ledger),
    refused && section('Your last plan, which was refused', quote(refused, 'json')),
    describeFeedback(ledger, request),
    section(
      'Your task',
      ledger.planDraft
        ? 'Revise the plan so that it meets the PRD and all of the above, and answer with the whole of it. ' +
            'Keep every sprint number, and copy a sprint that needs no change word for word: a changed contract is built again.'
        : 'Read the repository, then plan the work.',
    ),
  );
}

function describeCommands({ config }: Job): Part {
  const { checks } = config;
  const commands = configuredCommands(config);
  if (Object.keys(commands).length + checks.length === 0) {
    return section('Project commands', 'The repository configures none, so give them under `commands`.');
  }
  return section(
    'Project commands',
    'The repository configures these. They run on every sprint, and win over yours: give under `commands` only what is missing.',
    quoteData({ commands, checks: checks.length > 0 ? checks : undefined }),
  );
}

function describeProgress(ledger: Ledger): Part {
  if (!ledger.planDraft) return undefined;
  const raisers = ownedBy(ledger, 'plan').flatMap(({ id, raiser }) => {
    const sprint = raiser !== 'person' && sprintOf(raiser);
    return sprint ? { sprint, finding: id } : [];
  });
  return paragraphs(
    section('The plan as it stands', quoteData(ledger.planDraft.plan)),
    listing(
      'Sprints that have landed',
      'Their work is in your workspace, and stays. To alter it, add a sprint.',
      landedContracts(ledger).map(({ sprint }) => sprint),
    ),
    listing(
      'Sprints that are held',
      'These could not be finished as planned. Split, reword or drop them.',
      heldSprints(ledger),
    ),
    listing('Sprints that wait for you', 'Each stopped on one of the findings below.', raisers),
  );
}

/** Asking for a new plan lifts these holds, so a sprint counts as held until it is tried again. */
function heldSprints(ledger: Ledger) {
  const lastTried = new Map([...ledger.orders.values()].map(({ task, seq }) => [task, seq]));
  return ledger.waited.flatMap((wait) => {
    const { task, seq } = wait;
    const sprint = sprintOf(task);
    if (wait.kind !== 'hold' || !task || !sprint || seq < (lastTried.get(task) ?? 0)) return [];
    const isPlanned = ledger.planDraft?.plan.sprints.some((contract) => contract.sprint === sprint);
    const open = ownedBy(ledger, task).map(({ title }) => title);
    return isPlanned ? { sprint, rule: wait.rule, detail: wait.detail, open } : [];
  });
}
