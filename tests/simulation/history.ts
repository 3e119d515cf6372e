import { Auditor } from './auditor.ts';
import { Dice } from './dice.ts';
import { insist, inspectPass } from './invariants.ts';
import { help, meddle } from './people.ts';
import { randomAgent, randomConfig, randomPlan } from './random-work.ts';
import { World } from './world.ts';

const ROUTES = ['prd', 'prd', 'prd', 'plan', 'plan', 'plan', 'plan', 'build', 'build', 'docs', 'eval'] as const;

/**
 * One random history in three acts: everything goes wrong; people leave, and every job must come to rest;
 * agents mend their ways and a person does as asked, and every job must finish.
 */
export async function play(seed: number, onWorld?: (world: World) => void) {
  const dice = new Dice(seed);
  const world = new World(randomConfig(dice));
  onWorld?.(world);
  const jobs = Array.from({ length: dice.pick([1, 1, 1, 2, 3]) }, () =>
    world.start({
      route: dice.pick(ROUTES),
      plan: randomPlan(dice),
      agent: randomAgent(dice),
      style: dice.pick([undefined, {}]),
    }),
  );
  const auditors = jobs.map((job) => new Auditor(world, job));
  const live = () => jobs.filter(({ ledger }) => !ledger.end);
  world.onPass = () => {
    for (const auditor of auditors) auditor.catchUp();
    inspectPass(world);
  };
  world.inspector = (_job, _task, { kind }) =>
    kind === 'ci' && dice.chance(0.3) ? dice.pick(['pending', 'pending', { stuck: 'No log' }] as const) : undefined;

  const meddling = dice.pick([0, 0.1, 0.3]);
  for (let passes = dice.between(5, 80); passes > 0 && live().length > 0; passes -= 1) {
    await world.pass();
    for (const job of jobs) if (dice.chance(0.7)) help(world, job);
    if (dice.chance(0.7)) world.skip();
    while (dice.chance(meddling)) meddle(world, dice.pick(jobs), dice);
    if (dice.chance(0.01)) dice.pick(auditors).restart();
  }

  await world.settle();
  const rests = jobs.map((job) => job.ledger.end?.how ?? `waiting for ${world.waitingFor(job)}`);

  world.inspector = undefined;
  for (const job of jobs) job.agent = undefined;
  const helped = live();
  for (let rounds = 0; live().length > 0; rounds += 1) {
    insist(
      rounds < 60,
      'a helpful person can always ship',
      live()
        .map((job) => `#${job.ledger.issue} ${world.waitingFor(job)}`)
        .join(),
    );
    for (const job of live()) help(world, job);
    await world.settle();
  }
  for (const { ledger } of helped)
    insist(['shipped', 'evaluated'].includes(ledger.end!.how), 'a helpful person can always ship');
  for (const auditor of auditors) auditor.restart();

  const holds = jobs.flatMap(({ ledger }) => ledger.waited.flatMap((wait) => (wait.kind === 'hold' ? wait.rule : [])));
  return { rests, ends: jobs.map(({ ledger }) => ledger.end!.how), holds };
}
