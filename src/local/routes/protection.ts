import { ok, Refusal } from '../api/reply.ts';
import { inRepo, type RepoCall } from '../api/route.ts';
import type { Pull } from '../state/records.ts';

/** GitHub counts all of these as passing. */
const PASSING = ['success', 'neutral', 'skipped'];

/** Whether a required check keeps this pull request from merging. */
export function missingCheck({ site, repo }: RepoCall, { pull }: Pull) {
  if (!repo.requiredCheck || pull.base !== repo.defaultBranch) return false;
  const latest = site.db.checkRuns
    .where('sha', pull.headSha)
    .findLast(({ repoId, name }) => repoId === repo.id && name === repo.requiredCheck);
  return !PASSING.includes(latest?.conclusion ?? '');
}

function requiredOn({ repo, param }: RepoCall) {
  if (repo.private && !repo.requiredCheck) {
    throw new Refusal(403, 'Upgrade to GitHub Pro or make this repository public to enable this feature.');
  }
  return param('branch') === repo.defaultBranch ? repo.requiredCheck : undefined;
}

function protection(call: RepoCall) {
  const context = requiredOn(call);
  if (!context) throw new Refusal(404, 'Branch not protected');
  return ok({ required_status_checks: { strict: false, contexts: [context], checks: [{ context, app_id: null }] } });
}

function rules(call: RepoCall) {
  const context = requiredOn(call);
  const parameters = { required_status_checks: [{ context }], strict_required_status_checks_policy: false };
  return ok(context ? [{ type: 'required_status_checks', parameters }] : []);
}

export const protectionRoutes = inRepo({
  'GET /branches/{branch}/protection': ['administration:read', protection],
  'GET /rules/branches/{branch}': ['metadata:read', rules],
});
