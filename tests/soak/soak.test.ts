import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { expectNothingTwice, openDocsJob, requiredCheckOf, serve, startQuickStack } from '../support/stack/recovery.ts';
import { diceFor } from '../support/stand-in/faults.ts';

const JOBS = Number(process.env.SOAK_JOBS ?? 4);
const SEED = Number(process.env.SOAK_SEED ?? 1);
/** Each round is a new repository, with all its jobs open at once. */
const ROUND = 10;
const ROUND_TIMEOUT_MS = 30 * 60_000;
const PATIENCE = { patienceMs: 5 * 60_000 };
const TIME_SCALE = 0.1;
/** Kills are spaced by requests, not by seconds, so that they land in the middle of work on any machine. */
const MOST_REQUESTS_BETWEEN_KILLS = 600;

/** One in ten: a read fails or is stale, a write fails before or after it took effect, a webhook goes astray. */
const FAULTS = {
  failBefore: 0.05,
  failAfter: 0.05,
  staleReads: 0.05,
  throttle: 0.002,
  dropWebhooks: 0.1,
  doubleWebhooks: 0.1,
  reorderWebhooks: 0.1,
};

const totals = { shipped: 0, agentCalls: 0, lostRuns: 0, kills: 0, requests: 0, serverErrors: 0, rateLimited: 0 };
afterAll(() => console.log(`Soak with seed ${SEED}: ${JSON.stringify(totals)}`));

const rounds = Array.from({ length: Math.ceil(JOBS / ROUND) }, (_, index) => ({
  round: index + 1,
  size: Math.min(ROUND, JOBS - index * ROUND),
}));

test.for(rounds)(
  'round $round: $size jobs ship once each, through faults, kills and two Apps',
  { timeout: ROUND_TIMEOUT_MS },
  async ({ round, size }) => {
    const seed = SEED * 1000 + round;
    const stack = await startQuickStack({ github: { timeScale: TIME_SCALE }, app: { timeScale: TIME_SCALE } });
    await stack.stopApp();
    Object.assign(stack.github.faults, FAULTS, { seed });
    const stopApps = runTwoAppsAndKillThem(stack, diceFor({ seed }));

    // The first job of each round is planned and built. The others are docs.
    const jobs = [await stack.repo.openIssue()];
    while (jobs.length < size) jobs.push(await openDocsJob(stack.repo));
    const gatesOf = (job) => (job === jobs[0] ? ['plan', 'ship'] : ['ship']);
    try {
      await Promise.all(jobs.map((job) => approve(job, gatesOf(job))));
      for (const job of jobs) await job.repo.api(`PUT /pulls/${job.status.pullRequest}/merge`, {});
      await Promise.all(jobs.map((job) => job.until(() => isPutAway(job), PATIENCE)));
    } finally {
      await stopApps();
    }

    for (const job of jobs) {
      expect(job.status.stage).toBe('shipped');
      expect(
        job
          .evidence('approval')
          .filter(({ task }) => gatesOf(job).includes(task))
          .map(({ task }) => task),
      ).toEqual(gatesOf(job));
      await expectNothingTwice(job);
      totals.shipped += 1;
      totals.lostRuns += job.facts('closed').filter(({ ending }) => ending === 'lost').length;
    }
    totals.agentCalls += stack.agents.turns().length;
  },
);

const isPutAway = ({ repo, issue }) => repo.journalFile(`open/${issue}`) === undefined;

/** Each gate must open, with nothing behind it begun and the required check not green, before it is approved. */
async function approve(job, gates) {
  const { agents } = job.repo.stack;
  for (const gate of gates) {
    await job.until(gate, PATIENCE);
    if (gate === 'plan') expect(agents.turns('builder', { issue: job.issue })).toEqual([]);
    const checks = await job.repo.api(`GET /commits/${job.head}/check-runs?check_name=Slipway&filter=all`);
    expect(checks.check_runs.map(({ conclusion }) => conclusion)).not.toContain('success');
    await job.review('APPROVE');
  }
  await job.until('merge', PATIENCE);
  while ((await requiredCheckOf(job))?.conclusion !== 'success') {
    job.repo.stack.assertSound();
    await sleep(500);
  }
}

/** One App gets webhooks and the other polls. Whichever is killed comes back on the cache that it left. */
function runTwoAppsAndKillThem(stack, dice) {
  const { github, root } = stack;
  const start = (index) => {
    const hooked = index === 0 ? { WEBHOOK_SECRET: github.app.webhookSecret } : {};
    const app = serve(stack, { SLIPWAY_CACHE_DIR: join(root, `cache-${index}`), ...hooked });
    if (index === 0) void app.url.then((url) => github.deliverTo(url && `${url}/api/github/webhooks`));
    return app;
  };
  const apps = [start(0), start(1)];
  const victims = [];
  const nextKill = () => Math.ceil(dice.roll('when') * MOST_REQUESTS_BETWEEN_KILLS);

  let fuse = nextKill();
  const stopListening = github.onExchange(({ kind, actor, status }) => {
    if (kind === 'webhook' || actor === 'owner') return;
    totals.requests += 1;
    if (status === 502) totals.serverErrors += 1;
    if (status === 403 || status === 429) totals.rateLimited += 1;
    if (--fuse > 0) return;

    fuse = nextKill();
    const index = dice.roll('whom') < 0.5 ? 0 : 1;
    victims.push(apps[index].stop('SIGKILL'));
    apps[index] = start(index);
    totals.kills += 1;
  });

  return async () => {
    stopListening();
    const endings = await Promise.all([...victims, ...apps.map((app) => app.stop('SIGKILL'))]);
    if (process.env.SLIPWAY_TEST_LOG) console.log(apps.map(({ log }) => log.slice(-40).join('\n')).join('\n\n'));
    expect(new Set(endings), 'no App dies by itself').toEqual(new Set(['SIGKILL']));
  };
}
