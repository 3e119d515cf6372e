import { z } from 'zod';
import { LABEL } from '../schema/names.ts';
import type { Api, Since } from './api.ts';
import { unless } from './errors.ts';
import { fields, Ignored, Text, Time, User } from './fields.ts';

const Label = z.union([z.string(), z.object({ name: Text }).transform(({ name }) => name)]);

const Issue = fields({
  number: z.number(),
  title: z.string(),
  body: Text,
  user: User,
  labels: z.array(Label),
  state: z.enum(['open', 'closed']),
  pull_request: z.object({}).nullish(),
  created_at: Time,
  updated_at: Time,
}).transform(({ pullRequest, ...issue }) => ({ ...issue, isPull: Boolean(pullRequest) }));
export type Issue = z.infer<typeof Issue>;

const Comment = fields({
  id: z.number(),
  issue_url: z.string(),
  body: Text,
  user: User,
  created_at: Time,
  updated_at: Time,
}).transform(({ issueUrl, ...comment }) => ({ ...comment, issue: Number(issueUrl.split('/').at(-1)) }));
export type Comment = z.infer<typeof Comment>;

const Issues = z.array(Issue);
const Comments = z.array(Comment);
const Events = z.array(
  z.object({ id: z.number(), event: z.string(), actor: User, label: Label.nullish(), created_at: Time }),
);
const Access = z.object({ permission: z.enum(['admin', 'write', 'read', 'none']) });
export type Permission = z.infer<typeof Access>['permission'];

export type Reaction = '+1' | '-1' | 'laugh' | 'confused' | 'heart' | 'hooray' | 'rocket' | 'eyes';

export const OWN_LABEL = { name: LABEL, description: 'Starts a Slipway job' };

export const NEWEST_FIRST = { sort: 'updated', direction: 'desc' } as const;

export const issues = (api: Api) => ({
  /** Issues and pull requests, last updated first. */
  issuesSince: (since: Since) =>
    api.recent('GET /repos/{owner}/{repo}/issues', { state: 'all', ...NEWEST_FIRST }, Issues, since, 'updatedAt'),

  async labelledIssues(label: string) {
    const listed = await api.list('GET /repos/{owner}/{repo}/issues', { state: 'open', labels: label }, Issues);
    return listed.filter((issue) => !issue.isPull);
  },

  /** Undefined if it was deleted, or moved out of reach. */
  issue: (issue_number: number) =>
    unless([404, 410], api.get('GET /repos/{owner}/{repo}/issues/{issue_number}', { issue_number }, Issue)),

  /** Creates Slipway's label, unless it exists. */
  defineLabel: () => unless([422], api.write('POST /repos/{owner}/{repo}/labels', OWN_LABEL, Ignored)),

  /** Who last added the label, and when. */
  async labelling(issue_number: number, name: string) {
    const events = await api.list('GET /repos/{owner}/{repo}/issues/{issue_number}/events', { issue_number }, Events);
    const last = events.findLast(
      ({ event, label }) => event === 'labeled' && label?.toLowerCase() === name.toLowerCase(),
    );
    return last && { id: last.id, by: last.actor, at: last.created_at };
  },

  /** On any issue or pull request, last updated first. */
  commentsSince: (since: Since) =>
    api.recent('GET /repos/{owner}/{repo}/issues/comments', NEWEST_FIRST, Comments, since, 'updatedAt'),

  comments: (issue_number: number) =>
    api.list('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { issue_number }, Comments),

  async permission(username: string): Promise<Permission> {
    const route = 'GET /repos/{owner}/{repo}/collaborators/{username}/permission';
    return (await unless([404], api.get(route, { username }, Access)))?.permission ?? 'none';
  },

  comment: (issue_number: number, body: string) =>
    api.write('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { issue_number, body }, Comment),

  react(target: { comment: number } | { issue: number }, content: Reaction) {
    const onComment = 'POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions';
    const onIssue = 'POST /repos/{owner}/{repo}/issues/{issue_number}/reactions';
    if ('comment' in target) return api.write(onComment, { comment_id: target.comment, content }, Ignored);
    return api.write(onIssue, { issue_number: target.issue, content }, Ignored);
  },

  closeIssue: (issue_number: number) =>
    api.write('PATCH /repos/{owner}/{repo}/issues/{issue_number}', { issue_number, state: 'closed' }, Ignored),
});
