import { z } from 'zod';
import { LABEL } from '../schema/names.ts';
import type { Api, Since } from './api.ts';
import { unless } from './errors.ts';
import { Ignored, Text, Time, User } from './fields.ts';

const Label = z.union([z.string(), z.object({ name: Text }).transform(({ name }) => name)]);

const Issue = z
  .object({
    number: z.number(),
    title: z.string(),
    body: Text,
    user: User,
    labels: z.array(Label),
    state: z.enum(['open', 'closed']),
    pull_request: z.object({}).nullish(),
    created_at: Time,
    updated_at: Time,
  })
  .transform(({ pull_request, created_at, updated_at, ...issue }) => ({
    ...issue,
    isPull: Boolean(pull_request),
    createdAt: created_at,
    updatedAt: updated_at,
  }));
export type Issue = z.infer<typeof Issue>;

const Comment = z
  .object({ id: z.number(), issue_url: z.string(), body: Text, user: User, created_at: Time, updated_at: Time })
  .transform(({ issue_url, created_at, updated_at, ...comment }) => ({
    ...comment,
    issue: Number(issue_url.split('/').at(-1)),
    createdAt: created_at,
    updatedAt: updated_at,
  }));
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

export const NEWEST_FIRST = { sort: 'updated', direction: 'desc' };

export const issues = (api: Api) => ({
  /** Issues and pull requests, last updated first. */
  issuesSince: (since: Since) =>
    api.recent('/issues', { state: 'all', ...NEWEST_FIRST }, Issues, since, (issue) => issue.updatedAt),

  labelledIssues: async (label: string) =>
    (await api.list('/issues', { state: 'open', labels: label }, Issues)).filter((issue) => !issue.isPull),

  /** Undefined if it was deleted, or moved out of reach. */
  issue: (issue_number: number) => unless([404, 410], api.get('/issues/{issue_number}', { issue_number }, Issue)),

  /** Creates Slipway's label, unless it exists. */
  defineLabel: () => unless([422], api.write('POST', '/labels', OWN_LABEL, Ignored)),

  /** Who last added the label, and when. */
  async labelling(issue_number: number, name: string) {
    const events = await api.list('/issues/{issue_number}/events', { issue_number }, Events);
    const last = events.findLast(
      ({ event, label }) => event === 'labeled' && label?.toLowerCase() === name.toLowerCase(),
    );
    return last && { id: last.id, by: last.actor, at: last.created_at };
  },

  /** On any issue or pull request, last updated first. */
  commentsSince: (since: Since) =>
    api.recent('/issues/comments', NEWEST_FIRST, Comments, since, (comment) => comment.updatedAt),

  comments: (issue_number: number) => api.list('/issues/{issue_number}/comments', { issue_number }, Comments),

  async permission(username: string): Promise<Permission> {
    const access = await unless([404], api.get('/collaborators/{username}/permission', { username }, Access));
    return access?.permission ?? 'none';
  },

  comment: (issue_number: number, body: string) =>
    api.write('POST', '/issues/{issue_number}/comments', { issue_number, body }, Comment),

  react: (target: { comment: number } | { issue: number }, content: Reaction) =>
    'comment' in target
      ? api.write('POST', '/issues/comments/{comment_id}/reactions', { comment_id: target.comment, content }, Ignored)
      : api.write('POST', '/issues/{issue_number}/reactions', { issue_number: target.issue, content }, Ignored),

  closeIssue: (issue_number: number) =>
    api.write('PATCH', '/issues/{issue_number}', { issue_number, state: 'closed' }, Ignored),
});
