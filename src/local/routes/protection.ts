import { ApiError, found, ok } from '../api/reply.ts';
import { inRepo, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { areSigned, asksForSignatures, UNSIGNED } from '../git/signatures.ts';
import { commitShape } from '../shapes/commits.ts';
import type { Pull, Repo, Rule } from '../state/records.ts';
import { APP } from '../state/state.ts';

/** GitHub counts all of these as passing. */
const PASSING = ['success', 'neutral', 'skipped'];

export const rulesOn = ({ rulesets = {} }: Repo, branch: string): Rule[] =>
  Object.entries(rulesets).flatMap(([target, rules]) => (target === branch || target === '~ALL' ? rules : []));

export const requiredOn = ({ repo }: RepoCall, branch: string) =>
  branch === repo.defaultBranch ? repo.requiredCheck : undefined;

/** Whether a check that is required of the App keeps this pull request from merging. */
export function missingCheck(call: RepoCall, { pull }: Pull) {
  const required = requiredOn(call, pull.base);
  const latest = call.standIn.db.checkRuns
    .where('sha', pull.headSha)
    .findLast(({ repoId, author, name }) => repoId === call.repo.id && author === APP.login && name === required);
  return required !== undefined && !PASSING.includes(latest?.conclusion ?? '');
}

export async function guardSignatures({ standIn, repo }: RepoCall, { pull }: Pull) {
  if (!rulesOn(repo, pull.base).some(asksForSignatures)) return;
  if (await areSigned(bare(standIn, repo), `refs/heads/${pull.base}..${pull.headSha}`)) return;
  throw new ApiError(405, `Repository rule violations found\n\n${UNSIGNED}`);
}

/** Without the permission, an App changes a workflow through the API no more than it does by a push. */
export async function guardWorkflows({ standIn, repo, actor }: RepoCall, before: string, after: string) {
  if (!actor.permissions || actor.permissions.workflows) return;
  const workflows = await bare(standIn, repo).run(['diff', '--name-only', before, after, '--', '.github/workflows']);
  const [file] = workflows.text().split('\n');
  const refusal = `refusing to allow a GitHub App to create or update workflow \`${file}\` without \`workflows\` permission`;
  if (file) throw new ApiError(403, refusal);
}

function assertPaidFor({ repo }: RepoCall) {
  if (repo.private && !repo.requiredCheck && !repo.rulesets) {
    throw new ApiError(403, 'Upgrade to GitHub Pro or make this repository public to enable this feature.');
  }
}

function protectionOf(call: RepoCall) {
  const contexts = [requiredOn(call, call.param('branch')) ?? []].flat();
  const checks = contexts.map((context) => ({ context, app_id: APP.id }));
  return { enabled: contexts.length > 0, required_status_checks: { contexts, checks } };
}

async function getBranch(call: RepoCall) {
  const { standIn, repo, url, param } = call;
  const git = bare(standIn, repo);
  const name = param('branch');
  const commit = commitShape(standIn, repo.id, await git.describe(found(await git.tipOf(name))));
  const protection = protectionOf(call);
  const links = { _links: { self: url.href, html: commit.html_url }, protection_url: `${url.href}/protection` };
  return ok({ name, commit, protected: protection.enabled, protection, ...links });
}

function getProtection(call: RepoCall) {
  assertPaidFor(call);
  const protection = protectionOf(call);
  if (!protection.enabled) throw new ApiError(404, 'Branch not protected');
  return ok(protection);
}

function listRules(call: RepoCall) {
  assertPaidFor(call);
  const context = requiredOn(call, call.param('branch'));
  const parameters = {
    required_status_checks: [{ context, integration_id: APP.id }],
    strict_required_status_checks_policy: false,
  };
  const required = context ? [{ type: 'required_status_checks', parameters }] : [];
  return ok([...required, ...rulesOn(call.repo, call.param('branch'))]);
}

export const protectionRoutes = inRepo({
  'GET /branches/{branch}': ['contents:read', getBranch],
  'GET /branches/{branch}/protection': ['administration:read', getProtection],
  'GET /rules/branches/{branch}': ['metadata:read', listRules],
});
