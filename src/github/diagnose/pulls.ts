// A pull request can never be deleted, so these probes ask only for ones that GitHub should refuse.
import { fail, ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { BRANCH_PREFIX } from '../../schema/names.ts';
import { statusOf } from '../errors.ts';
import { REPORT_IT } from './behaviour.ts';
import type { DiagnosisContext } from './context.ts';

const DURING_A_JOB = 'Check again while a job has its pull request open.';

/** Every job's pull request starts as a draft, which some plans have lacked. */
export async function probeDrafts(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const { default_branch: branch } = await context.api.request('GET /repos/{owner}/{repo}', {});
  const refusal = await refusalOf(context, branch, branch);
  if (refusal && /draft pull requests/i.test(refusal)) {
    return fail('GitHub refuses them here.', 'Move the repository to a plan that has draft pull requests.');
  }
  const example = (await recentPulls(context, 'all')).find((pull) => pull.draft || isOfAJob(pull));
  if (example) return ok(`Pull request ${example.number} shows that they work here.`);
  return warn('GitHub did not object to one, but there is none to prove it.', DURING_A_JOB);
}

/** After a request whose answer was lost, this refusal is what keeps a job to one pull request. */
export async function probeDuplicates(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const open = (await recentPulls(context, 'open')).find(isOfAJob);
  if (!open) return warn('Not tried: no job has a pull request to repeat.', DURING_A_JOB);
  const refusal = await refusalOf(context, open.head.ref, open.base.ref);
  if (refusal && /already exists/i.test(refusal)) return ok('A second one for the same branch is refused.');
  return fail(
    refusal ? `One was refused for another reason: ${refusal}` : 'One was opened, and is now closed.',
    REPORT_IT,
  );
}

const recentPulls = ({ api }: DiagnosisContext, state: 'open' | 'all') =>
  api.request('GET /repos/{owner}/{repo}/pulls', { state, per_page: 100 });

const isOfAJob = ({ head, user }: Awaited<ReturnType<typeof recentPulls>>[number]) =>
  head.ref.startsWith(BRANCH_PREFIX) && user?.type === 'Bot';

/** Why GitHub would not open this draft. If it did after all, the draft is closed at once. */
async function refusalOf({ api }: DiagnosisContext, head: string, base: string): Promise<string | undefined> {
  const draft = { head, base, title: 'Slipway doctor', draft: true };
  const opened = await api.request('POST /repos/{owner}/{repo}/pulls', draft).catch((error: Error) => {
    if (statusOf(error) !== 422) throw error;
    return error.message;
  });
  if (typeof opened === 'string') return opened;
  await api.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number: opened.number, state: 'closed' });
  return undefined;
}
