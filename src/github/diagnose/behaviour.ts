import { fail, ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { runNameOf, WORKFLOW_FILE } from '../../schema/names.ts';
import { unless } from '../errors.ts';
import type { DiagnosisContext } from './context.ts';

export const REPORT_IT = "Slipway relies on this. Report it to Slipway's maintainers, with this line.";

/** After a dispatch whose answer was lost, the run is found again by its title. */
export async function probeRunTitles({ api }: DiagnosisContext): Promise<DiagnosisOutcome> {
  const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs';
  const query = { workflow_id: WORKFLOW_FILE, status: 'completed', per_page: 1 } as const;
  const run = (await unless([404], api.request(route, query)))?.workflow_runs[0];
  if (!run) return warn('No order has finished yet.', 'Comment `/slipway doctor` on an issue to try the runner.');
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
