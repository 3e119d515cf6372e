import type { Comment, Issue, IssueEvent, Label, Login, Reaction } from '../state/records.ts';
import type { StandInState } from '../state/state.ts';
import { appShape, authorFields, dated, identified, isBot, linked, urlsOf, userShape } from './accounts.ts';

export const REACTIONS = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'rocket', 'eyes'] as const;

const viaApp = (standIn: StandInState, login: Login) => ({
  performed_via_github_app: isBot(login) ? appShape(standIn, login) : null,
});

export function reactionCounts(standIn: StandInState, subjectId: number, url: string) {
  const given = standIn.db.reactions.where('subjectId', subjectId);
  const counts = REACTIONS.map((name) => [name, given.filter(({ content }) => content === name).length] as const);
  return { url: `${url}/reactions`, total_count: given.length, ...Object.fromEntries(counts) };
}

export const reactionShape = (standIn: StandInState, reaction: Reaction) => ({
  ...dated('REA', reaction),
  user: userShape(standIn, reaction.author),
  content: reaction.content,
});

export const labelShape = (standIn: StandInState, { id, repoId, name, color, description }: Label) => ({
  ...identified('LA', id),
  url: `${urlsOf(standIn, repoId).api}/labels/${encodeURIComponent(name)}`,
  name,
  color,
  description,
  default: false,
  archived_at: null,
  archived_by: null,
});

export const pageOf = (standIn: StandInState, issue: Issue) =>
  `${urlsOf(standIn, issue.repoId).web}/${issue.pull ? 'pull' : 'issues'}/${issue.number}`;

/** What an issue and a pull request have in common. */
export const topicShape = (standIn: StandInState, issue: Issue) => ({
  ...dated(issue.pull ? 'PR' : 'I', issue),
  ...authorFields(standIn, issue.author),
  number: issue.number,
  title: issue.title,
  body: issue.body,
  state: issue.closed ? 'closed' : 'open',
  closed_at: issue.closed?.at ?? null,
  labels: issue.labelIds.map((id) => labelShape(standIn, standIn.db.labels.get(id))),
  html_url: pageOf(standIn, issue),
  assignee: null,
  assignees: [],
  milestone: null,
  locked: false,
  active_lock_reason: null,
});

export function issueShape(standIn: StandInState, issue: Issue) {
  const { api } = urlsOf(standIn, issue.repoId);
  const url = `${api}/issues/${issue.number}`;
  const page = pageOf(standIn, issue);
  return {
    ...topicShape(standIn, issue),
    ...linked(url, 'comments events labels'),
    url,
    repository_url: api,
    comments: standIn.db.comments.where('issueId', issue.id).length,
    state_reason: issue.closed?.reason ?? null,
    closed_by: issue.closed ? userShape(standIn, issue.closed.by) : null,
    reactions: reactionCounts(standIn, issue.id, url),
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

export function commentShape(standIn: StandInState, comment: Comment) {
  const issue = standIn.db.issues.get(comment.issueId);
  const { api } = urlsOf(standIn, comment.repoId);
  const url = `${api}/issues/comments/${comment.id}`;
  return {
    ...dated('IC', comment),
    ...authorFields(standIn, comment.author),
    ...viaApp(standIn, comment.author),
    body: comment.body,
    url,
    html_url: `${pageOf(standIn, issue)}#issuecomment-${comment.id}`,
    issue_url: `${api}/issues/${issue.number}`,
    reactions: reactionCounts(standIn, comment.id, url),
  };
}

export const eventShape = (standIn: StandInState, event: IssueEvent) => ({
  ...identified('E', event.id),
  ...viaApp(standIn, event.author),
  url: `${urlsOf(standIn, event.repoId).api}/issues/events/${event.id}`,
  event: event.event,
  actor: userShape(standIn, event.author),
  created_at: event.createdAt,
  commit_id: null,
  commit_url: null,
  ...event.details,
});
