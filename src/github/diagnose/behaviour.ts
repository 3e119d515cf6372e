import { fail, ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { runNameOf, WORKFLOW_FILE } from '../../schema/names.ts';
import { WORKFLOW_PROBLEMS } from '../../schema/workflow-problems.ts';
import { unless } from '../errors.ts';
import type { DiagnosisContext } from './context.ts';

export const REPORT_IT = "Slipway relies on this. Report it to Slipway's maintainers, with this line.";
const TRY_THE_RUNNER = 'Comment `/slipway doctor` on an issue to try the runner.';

async function lastOrderRun({ api }: DiagnosisContext) {
  const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs';
  const query = { workflow_id: WORKFLOW_FILE, event: 'workflow_dispatch', status: 'completed', per_page: 1 } as const;
  return (await unless([404], api.request(route, query)))?.workflow_runs[0];
}

/** Only an admin may read the policies themselves, so this goes by what they did to the last run. */
export async function probePolicies(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const run = await lastOrderRun(context);
  if (!run) return warn('Unknown until an order has been dispatched.', TRY_THE_RUNNER);
  if (run.conclusion !== 'startup_failure') return ok('They let the last order start.');
  const { cause, fix } = WORKFLOW_PROBLEMS.forbidden;
  return warn(`At the last order: ${cause} Its page says which: ${run.html_url}`, `${fix} ${TRY_THE_RUNNER}`);
}

/** After a dispatch whose answer was lost, the run is found again by its title. */
export async function probeRunTitles(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const run = await lastOrderRun(context);
  if (!run || run.conclusion === 'startup_failure') return warn('No order has finished yet.', TRY_THE_RUNNER);
  if (run.display_title.startsWith(runNameOf(''))) return ok('A run carries the name of its order.');
  return fail(`The last run was titled "${run.display_title}".`, 'Restore `run-name` in the workflow.');
}

/** Text from agents is shown in code spans, so that it mentions nobody. */
export async function probeCodeSpans({ api, repository }: DiagnosisContext): Promise<DiagnosisOutcome> {
  const { owner, repo } = repository;
  const text = `\`@${owner} #1\``;
  const page = await unless([404], api.request('POST /markdown', { text, mode: 'gfm', context: `${owner}/${repo}` }));
  if (page === undefined) return warn('Not tried: this server renders no Markdown.', 'Run this against github.com.');
  return page.includes('<a ')
    ? fail('A mention in a code span became a link.', REPORT_IT)
    : ok('They link to nothing.');
}
