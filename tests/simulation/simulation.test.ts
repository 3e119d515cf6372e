import { expect, test } from 'vitest';
import { play } from './history.ts';
import { playHonestly } from './honest-history.ts';

// To replay one history: SIMULATION_SEED=123 SIMULATION_RUNS=1.
const FIRST = Number(process.env.SIMULATION_SEED ?? 1);
const RUNS = Number(process.env.SIMULATION_RUNS ?? 200);

test(`${RUNS} random histories hold every invariant`, { timeout: 0 }, async () => {
  const tally: Record<string, Record<string, number>> = { rests: {}, ends: {}, holds: {} };
  for (let seed = FIRST; seed < FIRST + RUNS; seed += 1) {
    const outcome = await play(seed).catch((cause) => Promise.reject(new Error(`History ${seed} failed.`, { cause })));
    for (const [kind, names] of Object.entries(outcome)) {
      for (const name of names) tally[kind][name] = (tally[kind][name] ?? 0) + 1;
    }
    // The runner's own messages need a turn of the event loop.
    await new Promise((resolve) => setImmediate(resolve));
  }
  if (process.env.SIMULATION_RUNS) console.log(tally);
  if (RUNS < 200) return;

  // A simulation that never strays proves little.
  expect(Object.keys(tally.ends).toSorted()).toEqual(['cancelled', 'evaluated', 'merged-without-passing', 'shipped']);
  expect(Object.keys(tally.holds).length).toBeGreaterThan(12);
});

test(`honest agents are never held, in ${RUNS} random histories`, { timeout: 0 }, async () => {
  for (let seed = FIRST; seed < FIRST + RUNS; seed += 1) {
    await expect(playHonestly(seed), `history ${seed}`).resolves.toBeUndefined();
    await new Promise((resolve) => setImmediate(resolve));
  }
});
