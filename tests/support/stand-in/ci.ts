import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import PQueue from 'p-queue';
import { parse } from 'yaml';
import { git } from '../../../src/git/git.ts';
import { matchesFilter } from '../../../src/guards/branch-filter.ts';
import { openJobLog } from '../../../src/local/actions/job-log.ts';
import { page } from '../../../src/local/api/lists.ts';
import { inRepo } from '../../../src/local/api/route.ts';
import { bare } from '../../../src/local/git/bare.ts';
import { actionRoutes } from '../../../src/local/routes/actions.ts';
import { announceCheck } from '../../../src/local/routes/checks.ts';
import { dated, linked, repoShape, urlsOf } from '../../../src/local/shapes/accounts.ts';
import { commitSummaryShape } from '../../../src/local/shapes/commits.ts';
import { fresh, timestamp } from '../../../src/local/state/records.ts';
import { gitDirOf, logFileOf } from '../../../src/local/state/state.ts';
import { WORKFLOW_PATH } from '../../../src/schema/installed.ts';
import { Triggers } from '../../../src/schema/parse/workflow.ts';

export const SKIP_MARKER = /\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|\n\n\nskip-checks: ?true\s*$/i;
const USUAL_TYPES = ['opened', 'synchronize', 'reopened'];
const PATH = [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);

/**
 * A repository's own CI: the `run` steps of its workflows, on `push` and `pull_request`. It knows no actions,
 * expressions or matrices. The steps run in no sandbox, which is why `slipway local` has none of this.
 */
export function repositoryCi() {
  const runs = [];
  const workflowIds = new Map();
  const work = new PQueue({ concurrency: 1 });
  const closed = new AbortController();

  async function start(standIn, repo, { event, action, sha, branch, filtered }) {
    const hosted = bare(standIn, repo);
    const listed = await hosted.run(['ls-tree', '--name-only', sha, '.github/workflows/']);
    const paths = listed
      .text()
      .split('\n')
      .filter((path) => /\.ya?ml$/.test(path) && path !== WORKFLOW_PATH);
    if (paths.length === 0) return;
    const commit = await hosted.describe(sha);
    if (SKIP_MARKER.test(commit.message)) return;

    for (const path of paths) {
      const { on = {}, name = path, jobs = {} } = parse((await hosted.run(['show', `${sha}:${path}`])).text());
      const triggers = Triggers.parse(on);
      const { branches = ['**'], types = USUAL_TYPES } = triggers[event] ?? {};
      const isDue =
        event in triggers && matchesFilter([branches].flat(), filtered) && (!action || types.includes(action));
      const scripted = Object.entries(jobs).filter(([, job]) => job.steps?.some((step) => step.run));
      if (!isDue || scripted.length === 0) continue;

      if (!workflowIds.has(path)) workflowIds.set(path, workflowIds.size + 1);
      const run = {
        ...fresh(),
        id: runs.length + 1,
        repo,
        workflowId: workflowIds.get(path),
        path,
        name,
        event,
        branch,
        commit,
      };
      runs.push(run);
      const conclusions = [];
      for (const [id, job] of scripted) conclusions.push(await runJob(standIn, run, job.name ?? id, job.steps));
      run.conclusion = conclusions.includes('failure') ? 'failure' : 'success';
    }
  }

  async function runJob(standIn, { id: suiteId, repo, commit: { sha } }, name, steps) {
    const blank = { status: 'in_progress', startedAt: timestamp(), annotations: [], buttons: [] };
    const check = standIn.db.checkRuns.add({
      ...fresh(),
      ...blank,
      repoId: repo.id,
      author: 'bot',
      sha,
      name,
      suiteId,
    });
    const { log } = openJobLog(logFileOf(standIn, check.id), []);
    const cwd = await mkdtemp(join(standIn.stateDir, 'ci-'));
    await git(['clone', '--quiet', '--shared', '--no-checkout', gitDirOf(standIn, repo), '.'], { cwd });
    await git(['checkout', '--quiet', sha], { cwd });

    const script = steps.flatMap((step) => step.run ?? []).join('\n');
    const shell = spawn('bash', ['-ec', script], { cwd, env: { PATH, HOME: cwd, CI: 'true' }, signal: closed.signal });
    for (const input of [shell.stdout, shell.stderr]) createInterface({ input }).on('line', log);
    const [code] = await once(shell, 'close');
    const conclusion = code === 0 ? 'success' : 'failure';
    standIn.db.checkRuns.update(check, { status: 'completed', conclusion, completedAt: timestamp() });
    announceCheck(standIn, check, 'completed', 'bot');
    return conclusion;
  }

  function listRuns(call) {
    const sha = call.url.searchParams.get('head_sha');
    const own = runs.filter(({ repo, commit }) => repo.id === call.repo.id && commit.sha === sha);
    if (own.length === 0) return actionRoutes['GET /repos/{owner}/{repo}/actions/runs'](call);
    return page(call, own.toReversed(), runShape, 'workflow_runs');
  }

  return {
    routes: inRepo({ 'GET /actions/runs': ['actions:read', listRuns] }),
    hear(standIn, route, repo, payload) {
      const trigger = triggerOf(route, payload);
      if (!trigger || closed.signal.aborted) return;
      work
        .add(() => start(standIn, repo, trigger))
        .catch((error) => {
          if (!closed.signal.aborted) throw error;
        });
    },
    idle: () => work.onIdle(),
    close() {
      closed.abort();
      work.clear();
      return work.onIdle();
    },
  };
}

function triggerOf(route, payload) {
  const [event, action] = route.split('.');
  if (event === 'pull_request') {
    const { head, base } = payload().pull_request;
    return { event, action, sha: head.sha, branch: head.ref, filtered: base.ref };
  }
  if (event !== 'push') return undefined;
  const { ref, after, deleted } = payload();
  const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  return branch && !deleted && { event, sha: after, branch, filtered: branch };
}

function runShape(standIn, run) {
  const { api, web } = urlsOf(standIn, run.repo.id);
  const url = `${api}/actions/runs/${run.id}`;
  const repository = repoShape(standIn, run.repo);
  return {
    ...dated('WFR', run),
    ...linked(url, 'jobs logs check_suite cancel rerun artifacts workflow'),
    name: run.name,
    display_title: run.name,
    path: run.path,
    workflow_id: run.workflowId,
    event: run.event,
    status: run.conclusion ? 'completed' : 'in_progress',
    conclusion: run.conclusion ?? null,
    run_number: run.id,
    run_started_at: run.createdAt,
    head_branch: run.branch,
    head_sha: run.commit.sha,
    head_commit: commitSummaryShape(run.commit),
    check_suite_id: run.id,
    url,
    html_url: `${web}/actions/runs/${run.id}`,
    repository,
    head_repository: repository,
    pull_requests: [],
  };
}
