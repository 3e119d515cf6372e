import { issueShape } from './shapes/issues.ts';
import { pullShape } from './shapes/pulls.ts';
import type { Site } from './site.ts';
import { fresh, isPull, type Issue, type Login, type Pull, type Repo, timestamp } from './state/records.ts';

/** What happens to issues and pull requests, whether the API or a push set it off. */

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:#|GH-)(\d+)\b/gi;

export const findIssue = (site: Site, repo: Repo, number: number) =>
  site.db.issues.where('number', number).find(({ repoId }) => repoId === repo.id);

export const openPulls = (site: Site, repo: Repo) =>
  site.db.issues
    .where('repoId', repo.id)
    .filter(isPull)
    .filter(({ closed }) => !closed);

export const touch = (site: Site, issue: Issue, changes: Partial<Issue> = {}) =>
  site.db.issues.update(issue, { ...changes, updatedAt: timestamp() });

export function logEvent(site: Site, issue: Issue, author: Login, event: string, details: object = {}) {
  site.db.events.add({ ...fresh(), repoId: issue.repoId, issueId: issue.id, author, event, details });
}

export function announcePull(site: Site, issue: Pull, action: string, by: Login, details: object = {}) {
  site.announce(`pull_request.${action}`, by, site.db.repos.get(issue.repoId), () => ({
    number: issue.number,
    pull_request: pullShape(site, issue),
    ...details,
  }));
}

/** Announces a change to either kind. */
export function announceIssue(site: Site, issue: Issue, action: string, by: Login, details: object = {}) {
  if (isPull(issue)) return announcePull(site, issue, action, by, details);
  const repo = site.db.repos.get(issue.repoId);
  site.announce(`issues.${action}`, by, repo, () => ({ issue: issueShape(site, issue), ...details }));
}

export function close(site: Site, issue: Issue, by: Login, how: { reason?: string; mergedAs?: string } = {}) {
  if (issue.closed) return;
  const { reason = 'completed', mergedAs } = how;
  const at = timestamp();
  const merged = issue.pull && mergedAs ? { ...issue.pull, merged: { sha: mergedAs, at, by } } : undefined;
  touch(site, issue, { closed: { at, by, reason }, pull: merged ?? issue.pull });
  if (merged) logEvent(site, issue, by, 'merged', { commit_id: mergedAs });
  logEvent(site, issue, by, 'closed');
  announceIssue(site, issue, 'closed', by);

  const repo = site.db.repos.get(issue.repoId);
  if (merged?.base === repo.defaultBranch) closeReferenced(site, repo, issue.body ?? '', by);
}

export function closeReferenced(site: Site, repo: Repo, text: string, by: Login) {
  for (const [, number] of text.matchAll(CLOSING_KEYWORD)) {
    const issue = findIssue(site, repo, Number(number));
    if (issue) close(site, issue, by);
  }
}
