import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { Auditor } from './auditor.ts';
import { Dice } from './dice.ts';
import { insist, inspectPass } from './invariants.ts';
import { carryOn, help } from './people.ts';
import { randomConfig, randomPlan } from './random-work.ts';
import { diligent, isBroken, World, type Act, type Call, type Played } from './world.ts';

/** A maker that runs the tests before it answers, and so also mends what others have broken. */
function thorough(call: Call): Act {
  const { edits, ...act } = diligent(call, (call.job as Played).plan);
  const promised = call.task.contract?.deliverables.map(({ file }) => file) ?? [];
  const broken = Object.keys(call.files).filter((path) => isBroken(call.files[path]) && !promised.includes(path));
  return { ...act, edits: edits && { ...edits, ...Object.fromEntries(broken.map((path) => [path, 'mended'])) } };
}

/** Agents do as they are asked and no run fails, while people push and change the plan. Money is no object. */
export async function playHonestly(seed: number) {
  const dice = new Dice(seed);
  const world = new World({ ...randomConfig(dice), budget: { alarm: 1e6, stop: 1e6, hours: 1e6 } });
  const jobs = Array.from({ length: dice.pick([1, 1, 2]) }, () =>
    world.start({
      route: dice.pick(['prd', 'plan', 'build', 'build', 'docs']),
      plan: randomPlan(dice),
      agent: (call) => ({ ...thorough(call), minutes: dice.between(1, 6) }),
      style: dice.pick([undefined, {}]),
    }),
  );
  const auditors = jobs.map((job) => new Auditor(world, job));
  const live = () => jobs.filter(({ ledger }) => !ledger.end);
  world.onPass = () => {
    for (const auditor of auditors) auditor.catchUp();
    inspectPass(world);
    const [hold] = jobs.flatMap(({ ledger }) => waitsOf(ledger, 'hold'));
    insist(!hold, 'honest agents in a sound environment are never held', `${hold?.task} ${hold?.rule}`);
  };

  const bustle = dice.pick([0.1, 0.3, 0.5]);
  for (let passes = dice.between(10, 50); passes > 0 && live().length > 0; passes -= 1) {
    await world.pass();
    for (const job of live()) if (dice.chance(0.5)) help(world, job);
    world.skip();
    if (dice.chance(bustle)) carryOn(world, dice.pick(jobs), dice);
  }
  for (let rounds = 0; live().length > 0; rounds += 1) {
    insist(rounds < 20, 'a helpful person can always ship');
    await world.settle();
    for (const job of live()) help(world, job);
  }
}
