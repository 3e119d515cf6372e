import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER } from '../../src/local/state/state.ts';
import { CONCEPT, sprint } from '../../tests/support/stack/stack.ts';
import { byRoute, figure, median, percentile, rounded } from '../figures.ts';
import { timed, withRig } from '../rig.ts';

const UNITS = { 'prd-writer': 1, planner: 1, builder: 6, evaluator: 2, 'doc-writer': 2, 'design-evaluator': 1 };
const SERIAL_UNITS = 53;
const DIAMOND_UNITS = 29;

/** What each of the six sprints needs. */
const INDEPENDENT = [[], [], [], [], [], []];
const DIAMOND = [[], [1], [1], [1], [2, 3, 4], [2, 3, 4]];
const CHAIN = [[], [1], [2], [3], [4], [5]];

/** The four jobs mostly sleep, so they overlap. Each has its own App, stand-in and runners. */
export async function reference({ unitMs, sized }) {
  const distant = { latencyMs: 100, pickUpDelayMs: sized(10_000) };
  const jobs = [[CHAIN], [INDEPENDENT, distant], [DIAMOND], [INDEPENDENT]].map(async ([shape, faults], index) => {
    await sleep(index * 2.25 * unitMs);
    return play(shape, unitMs, faults);
  });
  await Promise.allSettled(jobs);
  const [chain, far, diamond, independent] = await Promise.all(jobs);

  const { handovers } = chain;
  const speedOf = ({ units }) => SERIAL_UNITS / units;
  const callsOf = ({ calls, runs }) => calls.length / runs;
  const shapes = [independent, diamond, chain];
  const [chattiest] = shapes.toSorted((a, b) => callsOf(b) - callsOf(a));
  return [
    figure('Six independent sprints', speedOf(independent), 'times serial speed', {
      note: `${rounded(independent.units)} units; the limit is 2.52 times`,
    }),
    figure('Diamond', diamond.units, 'units', { note: `ideal: ${DIAMOND_UNITS}` }),
    figure('Chain of six', chain.units, 'units', { note: `ideal: ${SERIAL_UNITS}` }),
    figure('Six independent sprints, with API latency and runner pick-up', speedOf(far), 'times serial speed', {
      note: `${rounded(far.units)} units, at ${distant.latencyMs} ms and ${distant.pickUpDelayMs / 1000} s`,
    }),
    figure('Result uploaded to next order dispatched, p95', percentile(handovers, 0.95), 'ms', {
      note: `median ${rounded(median(handovers))} ms, of ${handovers.length}`,
      detail: handovers,
    }),
    figure('GitHub API calls per agent run', callsOf(chattiest), 'calls', {
      note: `the worst shape; independent, diamond and chain take ${shapes.map(callsOf).map(rounded).join(', ')}`,
      detail: byRoute(chattiest.calls),
    }),
  ];
}

function play(shape, unitMs, faults) {
  const sprints = shape.map((needs, index) =>
    sprint(index + 1, `src/part${index + 1}.js`, { needs, complexity: 'complex' }),
  );
  const sleeper = (units) => (turn) => sleep(units * unitMs).then(() => turn.honestly());
  const agents = Object.fromEntries(Object.entries(UNITS).map(([role, units]) => [role, sleeper(units)]));
  return withRig({ plan: { sprints }, agents, github: { faults } }, async (rig) => {
    const ms = await timed(async () => (await rig.repo.openIssue({ body: CONCEPT })).driveTo('shipped'));
    await rig.rest();
    const calls = rig.ours('rest').filter(({ status }) => status !== 304);
    return { units: ms / unitMs, calls, runs: rig.agents.turns().length, handovers: handoversIn(rig) };
  });
}

/** From each upload to the next dispatch, unless a gate lay between them. */
function handoversIn(rig) {
  const folder = join(rig.root, 'github/artifacts');
  const uploads = readdirSync(folder).map((name) => statSync(join(folder, name)).mtimeMs);
  const isNext = ({ actor, route }) => route.endsWith('/dispatches') || (actor === OWNER && route.endsWith('/reviews'));
  return uploads.flatMap((uploadedAt) => {
    const next = rig.exchanges.find((exchange) => exchange.at > uploadedAt && isNext(exchange));
    return next && next.actor !== OWNER ? [next.at - uploadedAt] : [];
  });
}
