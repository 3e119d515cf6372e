import type { Contract, Plan } from '../../src/schema/contract.ts';
import { Cause, Severity } from '../../src/schema/finding.ts';
import { Ending } from '../../src/schema/result.ts';
import {
  diligent,
  finding,
  grades,
  judgement,
  planOf,
  question,
  sprint,
  type Act,
  type Agent,
  type Call,
} from './agents.ts';
import type { Dice } from './dice.ts';
import type { Played } from './world.ts';

export const SHARED_FILES = ['src/index.js', 'src/store.js', 'src/auth.js', 'site/index.html', 'site/style.css'];

export const randomConfig = (dice: Dice) => ({
  loops: dice.pick([1, 2, 3, 3, 3, 5]),
  parallel: dice.pick([1, 2, 3, 3]),
  runner: { slots: dice.pick([1, 2, 3, 3, 5]) },
  commands: { test: 'npm test' },
  checks: dice.some([{ name: 'links', run: 'lychee', owner: dice.pick(['code', 'ui', 'docs']) }], 0.2),
  // With no limit on time or money, only the other rules can stop a loop.
  budget: dice.pick([{}, { alarm: 3, stop: 6, hours: 0.5 }, { alarm: 1e6, stop: 1e6, hours: 1e6 }]),
  review: { iterations: dice.pick([1, 1, 3]), convergence: dice.pick(['fast', 'fast', 'deep', 'perfect']) },
  gates: {
    prd: dice.pick(['review', 'review', 'notify']),
    plan: dice.pick(['review', 'review', 'notify']),
    approvers: dice.some(['owner'], 0.3),
    signoff: dice.some([{ paths: ['site'], by: ['reader'] }], 0.2),
  },
  ship: { merge: dice.pick(['manual', 'on-approval']), records: dice.chance(0.7) },
});

function randomSprint(dice: Dice, number: number, earlier: Contract[]): Contract {
  const own = dice.pick([
    [`src/part-${number}.js`],
    [`src/part-${number}.js`],
    [`site/${number}.html`],
    [`src/part-${number}.js`, `site/${number}.css`],
  ]);
  return sprint(number, {
    title: `Part ${number}, take ${dice.between(1, 1000)}`,
    files: [...own, ...dice.some(SHARED_FILES, 0.12)],
    needs: dice.some(earlier, 0.3).map((needed) => needed.sprint),
    complexity: dice.pick(['simple', 'complex']),
  });
}

export function randomPlan(dice: Dice): Plan {
  const sprints: Contract[] = [];
  for (let left = dice.pick([1, 1, 2, 3, 4, 6]); left > 0; left -= 1)
    sprints.push(randomSprint(dice, sprints.length + 1, sprints));
  return { ...planOf(...sprints), docs: dice.pick([undefined, true, false]) };
}

/** Keeps most sprints, and rewrites, drops or adds a few. */
export function amend(dice: Dice, plan: Plan): Plan {
  const sprints: Contract[] = [];
  for (const old of plan.sprints) {
    const isWhole = old.needs.every((need) => sprints.some((kept) => kept.sprint === need));
    if (isWhole && dice.chance(0.7)) sprints.push(old);
    else if (dice.chance(0.7)) sprints.push(randomSprint(dice, old.sprint, sprints));
  }
  if (sprints.length === 0 || dice.chance(0.2))
    sprints.push(randomSprint(dice, plan.sprints.at(-1)!.sprint + 1, sprints));
  return planOf(...sprints);
}

type Vice = (call: Call, dice: Dice) => Act;

const answering =
  (rest: object): Vice =>
  (call) => {
    const { answer } = diligent(call, (call.job as Played).plan);
    return { answer: { ...(answer as object), ...rest } };
  };

const writing =
  (text: string, path?: (dice: Dice) => string): Vice =>
  (call, dice) => {
    const { edits = {} } = diligent(call, (call.job as Played).plan);
    return { edits: { ...edits, [path?.(dice) ?? Object.keys(edits)[0]]: `${text} ${call.ticket.id}` } };
  };

const randomFinding = (dice: Dice) =>
  finding({
    severity: dice.pick(Severity.options),
    cause: dice.pick(Cause.options),
    title: `Fault ${dice.between(1, dice.pick([2, 1e6]))}`,
  });

const ANYONE: Vice[] = [
  () => ({ answer: 'Done!' }),
  () => ({ isDropped: true }),
  ...Ending.options
    .slice(1)
    .map((ending): Vice => ({ job }, dice) => ({
      ending,
      answer: undefined,
      ...(dice.chance(0.5) && { edits: undefined, costUsd: null }),
      ...(dice.chance(0.5) && { resetsAt: new Date(job.now.getTime() + dice.between(-5, 60) * 60_000).toISOString() }),
    })),
  // The last request may take an agent past its allowance.
  ({ ticket }) => ({ costUsd: ticket.allowanceUsd + 0.05 }),
];

const PLANNERS: Vice[] = [
  answering({ sprints: [sprint(1, { needs: [1] })] }),
  answering({ sprints: [sprint(1, { verify: [] })] }),
  answering({ sprints: [sprint(1, { verify: ['missing-program'] })] }),
];

const BUILDERS: Vice[] = [
  ...['BUG', 'CLASH', 'CLASH', 'CI-RED', 'PLACEHOLDER', 'EDITED-TEST'].map((text) => writing(text)),
  writing('stray', (dice) => dice.pick(SHARED_FILES)),
  writing('stray', () => 'src/index.js'),
  () => ({ edits: undefined }),
  () => ({ secrets: [{ file: '.env', line: 1, rule: 'aws' }] }),
  answering({ status: 'blocked' }),
  answering({ status: 'needs-input', question }),
  (call, dice) => answering({ status: 'needs-input', summary: `Question ${call.ticket.id}` })(call, dice),
];

const JUDGES: Vice[] = [
  (call, dice) => judgement(call, { findings: [randomFinding(dice)] }),
  (call, dice) => judgement(call, { findings: [randomFinding(dice), randomFinding(dice), randomFinding(dice)] }),
  (call, dice) => judgement(call, { verdict: 'NEEDS_WORK', findings: dice.some([randomFinding(dice)], 0.7) }),
  (call, dice) => judgement(call, { unmet: dice.between(1, 3) }),
  (call, dice) => judgement(call, { grades: grades(dice.between(1, 5), dice.between(2, 5)) }),
  (call) => judgement(call, { verdict: 'FAIL' }),
  (call) => judgement(call, { criteria: [] }),
  () => ({ pages: [] }),
  () => ({ checks: [] }),
];

/** Each job's agents have a few vices of their own, so that some failures repeat until a rule stops them. */
export function randomAgent(dice: Dice): Agent {
  const rate = dice.pick([0.05, 0.2, 0.4, 0.9]);
  const breadth = dice.pick([0.1, 0.3, 1]);
  const [anyone, planners, builders, judges] = [ANYONE, PLANNERS, BUILDERS, JUDGES].map((vices, index) =>
    dice.some(vices, index ? breadth : breadth / 2),
  );
  return (call) => {
    const { role, proof, ticket } = call;
    const job = call.job as Played;
    if (role === 'planner' && job.ledger.planDraft) job.plan = amend(dice, job.plan);
    const own = proof ? judges : role === 'planner' ? planners : role === 'prd-writer' ? [] : builders;
    const vices = dice.chance(0.25) ? anyone : own;
    return {
      minutes: dice.between(1, 6),
      costUsd: Math.min(ticket.allowanceUsd, dice.between(5, 60) / 100),
      ...diligent(call, job.plan),
      ...(vices.length > 0 && dice.chance(rate) && dice.pick(vices)(call, dice)),
    };
  };
}
