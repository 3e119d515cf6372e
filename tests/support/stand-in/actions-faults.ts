import { parse } from 'yaml';
import { ApiError, found, ok } from '../../../src/local/api/reply.ts';
import { bare } from '../../../src/local/git/bare.ts';
import { ROUTES } from '../../../src/local/routes/all.ts';
import { findRepo } from '../../../src/local/state/state.ts';
import { WORKFLOW_PATH } from '../../../src/schema/installed.ts';

const NO_JOBS = ok({ total_count: 0, jobs: [] });

/** How a run looks ever after, by the `runFate` that held when it was dispatched. It has no job. */
const FATES = {
  'stays-queued': { status: 'queued', conclusion: null },
  forbidden: { status: 'completed', conclusion: 'startup_failure' },
};

async function hasPushTrigger({ standIn, param }) {
  const repo = found(findRepo(standIn, `${param('owner')}/${param('repo')}`));
  const file = await bare(standIn, repo).run(['show', `HEAD:${WORKFLOW_PATH}`], { allow: [128] });
  return parse(file.text())?.on?.push !== undefined;
}

/** The routes of Actions, with the faults that last: a workflow that is not registered, and runs that go nowhere. */
export function faultyActions(switches) {
  const fates = new Map();
  const show = (run) => ({ ...run, ...fates.get(run.id) });

  const faulty = (route, handle) => async (call) => {
    if (switches.registersOnlyOnPush && route.includes('{workflow_id}')) found(await hasPushTrigger(call));
    const fate = route.includes('{run_id}') && fates.get(Number(call.param('run_id')));
    if (fate && route.endsWith('cancel')) throw new ApiError(409, 'Failed to cancel workflow run');
    if (fate && route.endsWith('/jobs')) return NO_JOBS;

    const reply = await handle(call);
    const { body } = reply;
    if (body?.workflow_run_id && switches.runFate) {
      const { db } = call.standIn;
      fates.set(body.workflow_run_id, FATES[switches.runFate]);
      call.runner.stop(db.jobs.get(db.runs.get(body.workflow_run_id).jobId), 'cancelled', true);
    }
    if (body?.workflow_runs) return { ...reply, body: { ...body, workflow_runs: body.workflow_runs.map(show) } };
    return fate && route.endsWith('{run_id}') ? { ...reply, body: show(body) } : reply;
  };

  const routes = Object.entries(ROUTES).filter(([route]) => route.includes('/actions/'));
  return Object.fromEntries(routes.map(([route, handle]) => [route, faulty(route, handle)]));
}
