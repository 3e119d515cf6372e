import { found, Refusal } from '../api/reply.ts';
import type { RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { findIssue } from '../lifecycle.ts';
import { isPull } from '../state/records.ts';

/** The issue, pull request or commit that a request is about. */

export const issueOf = ({ site, repo, param }: RepoCall) => found(findIssue(site, repo, Number(param('issue_number'))));

export function pullOf({ site, repo, param }: RepoCall, number = Number(param('pull_number'))) {
  const issue = found(findIssue(site, repo, number));
  return found(isPull(issue) && issue);
}

export async function commitOf({ site, repo, param }: RepoCall, ref = param('ref')) {
  const sha = await bare(site, repo).commitAt(ref);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
  return sha;
}
