import { issueShape } from './shapes/issues.ts';
import { pullShape } from './shapes/pulls.ts';
import { fresh, isPull, timestamp, type Issue, type Login, type Pull, type Repo } from './state/records.ts';
import type { StandInState } from './state/state.ts';

/** What happens to issues and pull requests, whether the API or a push set it off. */

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:#|GH-)(\d+)\b/gi;

export const findIssue = (standIn: StandInState, repo: Repo, number: number) =>
  standIn.db.issues.where('number', number).find(({ repoId }) => repoId === repo.id);

export const openPulls = (standIn: StandInState, repo: Repo) =>
  standIn.db.issues
    .where('repoId', repo.id)
    .filter(isPull)
    .filter(({ closed }) => !closed);

export const hasOpenPull = (standIn: StandInState, repo: Repo, { head, base }: { head: string; base: string }) =>
  openPulls(standIn, repo).some(({ pull }) => pull.head === head && pull.base === base);

export const touch = (standIn: StandInState, issue: Issue, changes: Partial<Issue> = {}) =>
  standIn.db.issues.update(issue, { ...changes, updatedAt: timestamp() });

export function logEvent(standIn: StandInState, issue: Issue, author: Login, event: string, details: object = {}) {
  standIn.db.events.add({ ...fresh(), repoId: issue.repoId, issueId: issue.id, author, event, details });
}

export function announcePull(standIn: StandInState, issue: Pull, action: string, by: Login, details: object = {}) {
  standIn.announce(`pull_request.${action}`, by, issue.repoId, () => ({
    number: issue.number,
    pull_request: pullShape(standIn, issue),
    ...details,
  }));
}

/** Announces a change to either kind. */
export function announceIssue(standIn: StandInState, issue: Issue, action: string, by: Login, details: object = {}) {
  if (isPull(issue)) return announcePull(standIn, issue, action, by, details);
  standIn.announce(`issues.${action}`, by, issue.repoId, () => ({ issue: issueShape(standIn, issue), ...details }));
}

export function close(
  standIn: StandInState,
  issue: Issue,
  by: Login,
  how: { reason?: string; mergedAs?: string } = {},
) {
  if (issue.closed) return;
  const { reason = 'completed', mergedAs } = how;
  const at = timestamp();
  const merged = issue.pull && mergedAs ? { ...issue.pull, merged: { sha: mergedAs, at, by } } : undefined;
  touch(standIn, issue, { closed: { at, by, reason }, pull: merged ?? issue.pull });
  if (merged) logEvent(standIn, issue, by, 'merged', { commit_id: mergedAs });
  logEvent(standIn, issue, by, 'closed');
  announceIssue(standIn, issue, 'closed', by);

  const repo = standIn.db.repos.get(issue.repoId);
  if (merged?.base === repo.defaultBranch) closeReferenced(standIn, repo, issue.body ?? '', by);
}

export function closeReferenced(standIn: StandInState, repo: Repo, text: string, by: Login) {
  for (const [, number] of text.matchAll(CLOSING_KEYWORD)) {
    const issue = findIssue(standIn, repo, Number(number));
    if (issue) close(standIn, issue, by);
  }
}
