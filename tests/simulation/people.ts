import { planProblems } from '../../src/guards/plan.ts';
import { keepingLanded } from '../../src/pipeline/conclude/documents.ts';
import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { holdsFor } from '../../src/pipeline/ledger/waits.ts';
import { currentGate } from '../../src/pipeline/steps/gates.ts';
import { budgetOf } from '../../src/pipeline/stopping-rules/spend.ts';
import type { Plan } from '../../src/schema/contract.ts';
import type { Dice } from './dice.ts';
import { insist } from './invariants.ts';
import { amend, SHARED_FILES } from './random-work.ts';
import { BOT, OWNER, READER, WRITER, type Played, type World } from './world.ts';

/** Does just what `waitingFor` asks, which must then be possible. */
export function help(world: World, job: Played) {
  const { ledger } = job;
  const command = (steering) => {
    const refusal = world.command(job, steering);
    insist(!refusal, 'waitingFor is truthful', `${steering.name} was refused: ${refusal}`);
  };
  const wait = world.waitingFor(job);
  if (wait === 'resume') command({ name: 'resume' });
  else if (wait === 'decision') command({ name: 'answer', decision: waitsOf(ledger, 'decision')[0].id, text: '1' });
  else if (wait === 'merge') world.merge(job);
  else if (wait === 'hold') {
    const isStop = holdsFor(ledger, 'stop').length > 0;
    command(isStop ? { name: 'budget', dollars: ledger.spentUsd + 10 } : { name: 'retry', text: '' });
  } else if (wait) {
    const facts = [...world.approve(job), ...(wait === 'ship' ? world.approve(job, { person: READER }) : [])];
    insist(
      facts.some(({ type }) => type === 'proved'),
      'waitingFor is truthful',
      `no approval counts at the ${wait} gate`,
    );
  }
}

type Whim = (world: World, job: Played, dice: Dice) => unknown;

const anyText = (dice: Dice) =>
  `${dice.pick(['fine', 'fine', 'fine', 'BUG', 'CLASH', 'CI-RED'])} ${dice.between(1, 1e6)}`;
const anyFile = (dice: Dice) => dice.pick([...SHARED_FILES, 'README.md', 'src/part-1.js', 'src/other.js']);

const withPull =
  (whim: Whim): Whim =>
  (world, job, dice) =>
    job.ledger.head.pushed && !job.ledger.end && whim(world, job, dice);

function editPlan(world: World, job: Played, edited: Plan) {
  const plan = keepingLanded(job.ledger, edited);
  if (planProblems(plan).length === 0) world.editPlan(job, plan);
}

const WHIMS: Whim[] = [
  withPull((world, job, dice) =>
    world.approve(job, { person: dice.pick([OWNER, WRITER]), remarks: dice.some(['Keep it small'], 0.5) }),
  ),
  withPull((world, job, dice) => {
    const flaw = dice.pick([
      { person: BOT },
      { person: { ...READER, login: 'stranger' } },
      { sawContent: false },
      { isContested: true },
      { id: currentGate(job.ledger)?.lastReview ?? 0 },
      { submittedAt: '2020-01-01T00:00:00Z' },
    ]);
    const facts = world.approve(job, flaw);
    insist(!facts.some(({ type }) => type === 'proved'), 'no gate is skipped', `${JSON.stringify(flaw)} counted`);
  }),
  withPull((world, job, dice) => {
    const files = [undefined, anyFile(dice), `.slipway/${job.ledger.issue}/${dice.pick(['prd.md', 'plan.yaml'])}`];
    const remarks = [dice.pick(files), ...dice.some(files, 0.2)].map((file) => ({
      text: 'Change this',
      file,
      thread: file && dice.between(1, 1e6),
    }));
    world.requestChanges(job, ...remarks);
  }),
  withPull((world, job, dice) => world.push(job, { [anyFile(dice)]: anyText(dice) })),
  withPull((world, job, dice) => world.editPrd(job, `# Edited ${dice.between(1, 1e6)}`)),
  withPull((world, job, dice) => job.ledger.planDraft && editPlan(world, job, amend(dice, job.ledger.planDraft.plan))),
  withPull((world, job) => world.updateBranch(job)),
  // A change of mind: back to an earlier document.
  withPull((world, job, dice) => {
    const drafts = job.unsaved.filter((fact) => fact.type === 'prd-drafted' || fact.type === 'plan-drafted');
    const draft = drafts.length > 0 && dice.pick(drafts);
    if (draft && draft.type === 'prd-drafted') world.editPrd(job, draft.text);
    else if (draft) editPlan(world, job, draft.plan);
  }),
  withPull(
    (world, job, dice) =>
      (world.waitingFor(job) === 'ship' || dice.chance(0.1)) && world.merge(job, dice.pick([OWNER, WRITER])),
  ),
  (world, _job, dice) => world.pushToMain({ [anyFile(dice)]: anyText(dice) }),
  (world, _job, dice) => world.pushToMain({ 'src/elsewhere.js': anyText(dice) }),
  (world, job) => world.callDoctor(job),
  (world, job) => {
    const { route, plan, end } = job.ledger;
    if (!plan && !end && (route === 'prd' || route === 'plan')) world.reroute(job, route === 'prd' ? 'plan' : 'prd');
  },
  (world, job, dice) => dice.chance(0.3) && world.command(job, { name: 'cancel' }),
  ...[
    () => ({ name: 'pause' }),
    () => ({ name: 'resume' }),
    () => ({ name: 'revise', text: 'Make it shorter' }),
    () => ({ name: 'replan', text: '' }),
    () => ({ name: 'answer', text: 'The first' }),
    () => ({ name: 'signoff', login: 'reader' }),
    (dice: Dice) => ({ name: 'retry', sprint: dice.pick([undefined, 1, 2]), text: 'Try again' }),
    (dice: Dice, job: Played) => ({ name: 'budget', dollars: budgetOf(job).stop + dice.between(0, 10) }),
  ].map(
    (command): Whim =>
      (world, job, dice) =>
        world.command(job, command(dice, job) as never, dice.pick([OWNER, WRITER])),
  ),
];

const MISTAKES: Whim[] = [
  withPull((world, job, dice) => world.push(job, { [anyFile(dice)]: anyText(dice) })),
  withPull((world, job, dice) => world.push(job, { 'src/index.js': anyText(dice) })),
  (world, _job, dice) => world.pushToMain({ [anyFile(dice)]: anyText(dice) }),
  (world, _job, dice) => world.pushToMain({ 'src/part-1.js': anyText(dice) }),
];

/** What goes on in any repository: pushes that conflict or break the tests, and changes of plan. */
export const carryOn: Whim = (world, job, dice) =>
  dice.pick([
    ...MISTAKES,
    withPull(() => world.updateBranch(job)),
    withPull(() => job.ledger.planDraft && editPlan(world, job, amend(dice, job.ledger.planDraft.plan))),
  ])(world, job, dice);

/** Anything a person might do, at any moment. */
export const meddle: Whim = (world, job, dice) => dice.pick(WHIMS)(world, job, dice);
