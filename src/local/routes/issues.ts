import { z } from 'zod';
import { canWrite } from '../api/actor.ts';
import { arranged, filtered, page } from '../api/lists.ts';
import { ApiError, created, invalid, ok } from '../api/reply.ts';
import { authored, inRepo, parse, queryOf, type RepoCall } from '../api/route.ts';
import { bare, exclusively } from '../git/bare.ts';
import { followBranches } from '../git/ref-moves.ts';
import { announceIssue, close, hasOpenPull, logEvent, touch } from '../lifecycle.ts';
import { eventShape, issueShape } from '../shapes/issues.ts';
import { isPull, timestamp, type Issue } from '../state/records.ts';
import { addLabels, findLabel, LabelNames, setLabels } from './labels.ts';
import { issueOf } from './subjects.ts';

const characters = (most: number) =>
  z.string().refine((text) => Array.from(text).length <= most, `is too long (maximum is ${most} characters)`);

export const Title = characters(256).regex(/\S/, "can't be blank");
export const Body = characters(65_536).nullish();

const NewIssue = z.object({ title: Title, body: Body, labels: LabelNames.default([]) });
const Edit = z.object({
  title: Title.optional(),
  body: Body,
  state: z.enum(['open', 'closed']).optional(),
  state_reason: z.enum(['completed', 'not_planned', 'duplicate', 'reopened']).nullish(),
  labels: LabelNames.optional(),
});

export function inState<T extends Issue>(call: RepoCall, issues: T[]) {
  const { state = 'open' } = queryOf(call);
  return issues.filter(({ closed }) => state === 'all' || state === (closed ? 'closed' : 'open'));
}

export function openIssue(call: RepoCall, fields: Pick<Issue, 'title' | 'body' | 'pull'>) {
  const { issues } = call.standIn.db;
  const number = issues.where('repoId', call.repo.id).length + 1;
  return issues.add({ ...authored(call), ...fields, number, labelIds: [] });
}

/** Applies a PATCH to an issue or a pull request. */
export async function edit(call: RepoCall, issue: Issue) {
  const { standIn, actor } = call;
  if (actor.login !== issue.author && !canWrite(actor)) throw new ApiError(403, 'Must have push access to repository.');
  const { title = issue.title, body = issue.body, state, state_reason, labels } = parse(Edit, call.body);
  if (state === 'open' && issue.closed) await reopen(call, issue);

  const changes = {
    ...(title !== issue.title && { title: { from: issue.title } }),
    ...(body !== issue.body && { body: { from: issue.body ?? '' } }),
  };
  if (changes.title) logEvent(standIn, issue, actor.login, 'renamed', { rename: { from: issue.title, to: title } });
  if (changes.title ?? changes.body) {
    const edits = changes.body ? [...(issue.edits ?? []), { at: timestamp(), by: actor.login }] : issue.edits;
    announceIssue(standIn, touch(standIn, issue, { title, body, edits }), 'edited', actor.login, { changes });
  }
  if (labels && canWrite(actor)) setLabels(call, issue, labels);
  if (state === 'closed') close(standIn, issue, actor.login, { reason: state_reason ?? undefined });
  return issue;
}

const reopen = ({ standIn, repo, actor }: RepoCall, issue: Issue) =>
  exclusively(repo, async () => {
    const { pull } = issue;
    const refusal = (why: string) => invalid('PullRequest', `state cannot be changed. ${why}`, 'state');
    if (pull?.merged) throw refusal('The pull request has been merged.');
    if (pull && !(await bare(standIn, repo).tipOf(pull.head)))
      throw refusal(`The ${pull.head} branch has been deleted.`);
    if (pull && hasOpenPull(standIn, repo, pull)) {
      throw refusal(`There is already an open pull request from ${pull.head}.`);
    }
    touch(standIn, issue, { closed: undefined });
    logEvent(standIn, issue, actor.login, 'reopened');
    announceIssue(standIn, issue, 'reopened', actor.login);
    if (isPull(issue)) await followBranches(standIn, issue, actor.login);
  });

function list(call: RepoCall) {
  const wanted = (queryOf(call).labels?.split(',') ?? []).filter(Boolean).map((name) => findLabel(call, name.trim()));
  const issues = inState(call, call.standIn.db.issues.where('repoId', call.repo.id)).filter(({ labelIds }) =>
    wanted.every((label) => label && labelIds.includes(label.id)),
  );
  return page(call, arranged(call, filtered(call, issues, { creator: ({ author }) => author }), 'desc'), issueShape);
}

function create(call: RepoCall) {
  const { title, body, labels } = parse(NewIssue, call.body);
  const issue = openIssue(call, { title, body: body || null });
  // Labels stay whoever sends them, as they do when an issue form adds them.
  addLabels(call, issue, labels, () => announceIssue(call.standIn, issue, 'opened', call.actor.login));
  return created(issueShape(call.standIn, issue));
}

export const issueRoutes = inRepo({
  'GET /issues': ['issues:read', list],
  'POST /issues': ['issues:join', create],
  'GET /issues/{issue_number}': ['issues:read', (call) => ok(issueShape(call.standIn, issueOf(call)))],
  'PATCH /issues/{issue_number}': [
    'issues:join',
    async (call) => ok(issueShape(call.standIn, await edit(call, issueOf(call)))),
  ],
  'GET /issues/{issue_number}/events': [
    'issues:read',
    (call) => page(call, call.standIn.db.events.where('issueId', issueOf(call).id), eventShape),
  ],
});
