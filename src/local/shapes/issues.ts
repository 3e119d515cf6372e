import type { Site } from '../site.ts';
import type { Comment, Issue, IssueEvent, Label, Login, Reaction } from '../state/records.ts';
import { appShape, byline, dated, identified, isBot, linked, urlsOf, userShape } from './accounts.ts';

export const REACTIONS = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'rocket', 'eyes'] as const;

const viaApp = (site: Site, login: Login) => ({
  performed_via_github_app: isBot(login) ? appShape(site, login) : null,
});

export function reactionCounts(site: Site, subjectId: number, url: string) {
  const given = site.db.reactions.where('subjectId', subjectId);
  const counts = REACTIONS.map((name) => [name, given.filter(({ content }) => content === name).length] as const);
  return { url: `${url}/reactions`, total_count: given.length, ...Object.fromEntries(counts) };
}

export const reactionShape = (site: Site, reaction: Reaction) => ({
  ...dated('REA', reaction),
  user: userShape(site, reaction.author),
  content: reaction.content,
});

export const labelShape = (site: Site, { id, repoId, name, color, description }: Label) => ({
  ...identified('LA', id),
  url: `${urlsOf(site, repoId).api}/labels/${encodeURIComponent(name)}`,
  name,
  color,
  description,
  default: false,
  archived_at: null,
  archived_by: null,
});

export const pageOf = (site: Site, issue: Issue) =>
  `${urlsOf(site, issue.repoId).web}/${issue.pull ? 'pull' : 'issues'}/${issue.number}`;

/** What an issue and a pull request have in common. */
export const topicShape = (site: Site, issue: Issue) => ({
  ...dated(issue.pull ? 'PR' : 'I', issue),
  ...byline(site, issue.author),
  number: issue.number,
  title: issue.title,
  body: issue.body,
  state: issue.closed ? 'closed' : 'open',
  closed_at: issue.closed?.at ?? null,
  labels: issue.labelIds.map((id) => labelShape(site, site.db.labels.get(id))),
  html_url: pageOf(site, issue),
  assignee: null,
  assignees: [],
  milestone: null,
  locked: false,
  active_lock_reason: null,
});

export function issueShape(site: Site, issue: Issue) {
  const { api } = urlsOf(site, issue.repoId);
  const url = `${api}/issues/${issue.number}`;
  const page = pageOf(site, issue);
  return {
    ...topicShape(site, issue),
    ...linked(url, 'comments events labels'),
    url,
    repository_url: api,
    comments: site.db.comments.where('issueId', issue.id).length,
    state_reason: issue.closed?.reason ?? null,
    closed_by: issue.closed ? userShape(site, issue.closed.by) : null,
    reactions: reactionCounts(site, issue.id, url),
    ...(issue.pull && {
      draft: issue.pull.draft,
      pull_request: {
        url: `${api}/pulls/${issue.number}`,
        html_url: page,
        diff_url: `${page}.diff`,
        patch_url: `${page}.patch`,
        merged_at: issue.pull.merged?.at ?? null,
      },
    }),
  };
}

export function commentShape(site: Site, comment: Comment) {
  const issue = site.db.issues.get(comment.issueId);
  const { api } = urlsOf(site, comment.repoId);
  const url = `${api}/issues/comments/${comment.id}`;
  return {
    ...dated('IC', comment),
    ...byline(site, comment.author),
    ...viaApp(site, comment.author),
    body: comment.body,
    url,
    html_url: `${pageOf(site, issue)}#issuecomment-${comment.id}`,
    issue_url: `${api}/issues/${issue.number}`,
    reactions: reactionCounts(site, comment.id, url),
  };
}

export const eventShape = (site: Site, event: IssueEvent) => ({
  ...identified('E', event.id),
  ...viaApp(site, event.author),
  url: `${urlsOf(site, event.repoId).api}/issues/events/${event.id}`,
  event: event.event,
  actor: userShape(site, event.author),
  created_at: event.createdAt,
  commit_id: null,
  commit_url: null,
  ...event.details,
});
