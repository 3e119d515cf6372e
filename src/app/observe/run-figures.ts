import { fold } from '../../pipeline/fold/fold.ts';
import { stateOf, type Ledger, type OrderState } from '../../pipeline/ledger/ledger.ts';
import { Fact } from '../../schema/fact.ts';
import { isJudge, ROLES } from '../../schema/role.ts';
import { RunKind, type RunFigures } from '../../schema/run-figures.ts';
import { sprintOf } from '../../schema/task.ts';
import type { Pass } from '../context.ts';

const RECENT_JOBS = 10;

/** What runs took in the repository's latest jobs, or nothing if none has been measured. */
export async function readRunFigures({ journal }: Pick<Pass, 'journal'>): Promise<RunFigures | undefined> {
  const runs: ReturnType<typeof measuredRuns> = [];
  for (const issue of (await journal.issues()).slice(-RECENT_JOBS)) {
    const { facts, integrity } = await journal.read(issue);
    const known = integrity === 'intact' ? Fact.array().safeParse(facts).data : undefined;
    if (known) runs.push(...measuredRuns(fold(issue, known)));
  }
  const figures: RunFigures = {};
  for (const kind of RunKind.options) {
    const alike = runs.filter((run) => run.kind === kind);
    const mean = (field: 'usd' | 'minutes') => alike.reduce((sum, run) => sum + run[field], 0) / alike.length;
    if (alike.length > 0) figures[kind] = { usd: mean('usd'), minutes: mean('minutes'), runs: alike.length };
  }
  return runs.length > 0 ? figures : undefined;
}

/** The runs in which a role's usual model did its work, and said what that cost. */
const measuredRuns = (ledger: Ledger) =>
  [...ledger.orders.values()].flatMap((order) => {
    const { closed, escalatedTo } = order;
    if (closed?.ending !== 'complete' || closed.estimated || closed.replays || escalatedTo) return [];
    const kind = kindOf(ledger, order);
    return kind && closed.seconds !== undefined ? [{ kind, usd: closed.costUsd, minutes: closed.seconds / 60 }] : [];
  });

function kindOf(ledger: Ledger, { id, task, role, actor }: OrderState): RunKind | undefined {
  if (!role) return undefined;
  if (ROLES[role].concern === 'docs') return 'docs';
  if (ROLES[role].writesCode) {
    const planned = ledger.plan?.sprints.find(({ sprint }) => sprint === sprintOf(task));
    return planned && (stateOf(ledger, task).landed?.contract ?? planned).complexity;
  }
  // After red checks, no judge is called.
  if (!isJudge(role) || !ledger.history.some(({ order, proof }) => order === id && proof === actor)) return undefined;
  return ROLES[role].answer === 'review' ? 'review' : 'judge';
}
