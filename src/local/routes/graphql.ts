import { z } from 'zod';
import { authorize, type Need } from '../api/actor.ts';
import { ApiError, found, ok } from '../api/reply.ts';
import { parse, type ApiCall, type Routes } from '../api/route.ts';
import { announcePull, findIssue, logEvent, touch } from '../lifecycle.ts';
import { isBot } from '../shapes/accounts.ts';
import { isPull, type Issue, type Login, type ReviewComment } from '../state/records.ts';
import { findRepo, type StandInState } from '../state/state.ts';

/** Not a GraphQL engine: it knows a few operations by name, and answers each with every field that it has. */

const Request = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()).nullish() });
const Input = z.record(z.string(), z.unknown()).catch({});

/** Reads an argument, whether it is written in the query or passed as a variable. */
type Argument = (name: string, field?: string) => string | undefined;

function argumentsOf({ query, variables }: z.infer<typeof Request>): Argument {
  return (name, field = '') => {
    const written = new RegExp(`(?<![$\\w])${name}\\s*:\\s*(?:\\$(\\w+)|"([^"]*)"|(\\d+))`);
    const [, variable, text, digits] = written.exec(query.slice(query.indexOf(field))) ?? [];
    const value = variable ? variables?.[variable] : (text ?? digits ?? Input.parse(variables?.input)[name]);
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  };
}

const idIn = (nodeId: string | undefined, kind: string) => Number(nodeId?.replace(`${kind}_`, ''));

function pullFor({ standIn, actor }: ApiCall, issue: Issue | undefined, need: Need) {
  const pull = found(issue && isPull(issue) && issue);
  authorize(actor, standIn.db.repos.get(pull.repoId), need);
  return pull;
}

/** Unlike REST, GraphQL names a bot without its suffix. */
const actorNode = (login: Login) => ({ login: login.replace('[bot]', ''), __typename: isBot(login) ? 'Bot' : 'User' });

const commentNode = ({ id, body, place, outdated, author, createdAt }: ReviewComment) => ({
  id: `PRRC_${id}`,
  databaseId: id,
  fullDatabaseId: String(id),
  body,
  createdAt,
  path: place.path,
  line: outdated ? null : (place.line ?? null),
  originalLine: place.line ?? null,
  author: actorNode(author),
});

function threadNode(standIn: StandInState, first: ReviewComment) {
  const { path, line, originalLine } = commentNode(first);
  const nodes = [first, ...standIn.db.reviewComments.where('replyTo', first.id)].map(commentNode);
  return {
    id: `PRRT_${first.id}`,
    isResolved: first.resolved ?? false,
    isOutdated: first.outdated ?? false,
    path,
    line,
    originalLine,
    comments: { nodes, pageInfo: { hasNextPage: false, endCursor: null } },
  };
}

const setDraft = (draft: boolean) => (call: ApiCall, argument: Argument) => {
  const { standIn, actor } = call;
  const issue = pullFor(call, standIn.db.issues.find(idIn(argument('pullRequestId'), 'PR')), 'pull_requests:write');
  if (issue.closed) throw new ApiError(422, 'Pull request is closed');
  if (issue.pull.draft !== draft) {
    touch(standIn, issue, { pull: { ...issue.pull, draft } });
    logEvent(standIn, issue, actor.login, draft ? 'convert_to_draft' : 'ready_for_review');
    announcePull(standIn, issue, draft ? 'converted_to_draft' : 'ready_for_review', actor.login);
  }
  return { clientMutationId: null, pullRequest: { id: `PR_${issue.id}`, number: issue.number, isDraft: draft } };
};

function resolveReviewThread(call: ApiCall, argument: Argument) {
  const { db } = call.standIn;
  const first = found(db.reviewComments.find(idIn(argument('threadId'), 'PRRT')));
  pullFor(call, db.issues.get(first.issueId), 'pull_requests:write');
  return {
    clientMutationId: null,
    thread: threadNode(call.standIn, db.reviewComments.update(first, { resolved: true })),
  };
}

function reviewThreads(call: ApiCall, argument: Argument) {
  const { standIn } = call;
  const repo = found(findRepo(standIn, `${argument('owner')}/${argument('name')}`));
  const issue = pullFor(call, findIssue(standIn, repo, Number(argument('number'))), 'pull_requests:read');
  const size = Number(argument('first', 'reviewThreads'));
  if (!(size >= 1 && size <= 100)) throw new ApiError(422, '`first` on `reviewThreads` must be from 1 to 100.');
  const after = Number(argument('after', 'reviewThreads') ?? 0);
  const rest = standIn.db.reviewComments.where('issueId', issue.id).filter(({ id, replyTo }) => !replyTo && id > after);
  const shown = rest.slice(0, size);
  const pageInfo = { hasNextPage: rest.length > size, endCursor: shown.at(-1)?.id.toString() ?? null };
  return { pullRequest: { reviewThreads: { nodes: shown.map((first) => threadNode(standIn, first)), pageInfo } } };
}

function issueEdits({ standIn, actor }: ApiCall, argument: Argument) {
  const repo = found(findRepo(standIn, `${argument('owner')}/${argument('name')}`));
  authorize(actor, repo, 'issues:read');
  const issue = findIssue(standIn, repo, Number(argument('number')));
  const { id, title, body, author, createdAt, edits = [] } = found(issue && !isPull(issue) && issue);
  // Once there is an edit, the history also lists the text as it was first written.
  const history = edits.length > 0 ? [{ at: createdAt, by: author }, ...edits].toReversed() : [];
  const nodes = history.map(({ at, by }) => ({ editedAt: at, editor: actorNode(by) }));
  const renames = standIn.db.events.where('issueId', id).filter(({ event }) => event === 'renamed');
  return {
    issue: {
      title,
      body: body ?? '',
      createdAt,
      author: actorNode(author),
      lastEditedAt: nodes[0]?.editedAt ?? null,
      editor: nodes[0]?.editor ?? null,
      userContentEdits: { nodes: nodes.slice(0, 100) },
      timelineItems: {
        nodes: renames.slice(-100).map((event) => ({ createdAt: event.createdAt, actor: actorNode(event.author) })),
      },
    },
  };
}

function classicProtection({ standIn, actor }: ApiCall, argument: Argument) {
  const repo = found(findRepo(standIn, `${argument('owner')}/${argument('name')}`));
  authorize(actor, repo, 'contents:read');
  const isProtected = repo.requiredCheck && argument('qualifiedName') === `refs/heads/${repo.defaultBranch}`;
  const unset = { requiresSignatures: false, requiresLinearHistory: false, requiredApprovingReviewCount: null };
  return {
    ref: { refUpdateRule: isProtected ? { ...unset, requiredStatusCheckContexts: [repo.requiredCheck] } : null },
  };
}

const OPERATIONS = [
  { field: 'ref', root: 'repository', run: classicProtection },
  { field: 'markPullRequestReadyForReview', run: setDraft(false) },
  { field: 'convertPullRequestToDraft', run: setDraft(true) },
  { field: 'resolveReviewThread', run: resolveReviewThread },
  { field: 'reviewThreads', root: 'repository', run: reviewThreads },
  { field: 'userContentEdits', root: 'repository', run: issueEdits },
];
const ERROR_TYPES: Record<number, string> = { 403: 'FORBIDDEN', 404: 'NOT_FOUND' };

export const graphqlRoutes: Routes = {
  'POST /graphql': (call) => {
    const request = parse(Request, call.body);
    const operation = OPERATIONS.find(({ field }) => new RegExp(`\\b${field}\\s*\\(`).test(request.query));
    if (!operation) return ok({ errors: [{ message: 'The stand-in does not know this query.' }] });
    const root = operation.root ?? operation.field;
    try {
      return ok({ data: { [root]: operation.run(call, argumentsOf(request)) } });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const type = ERROR_TYPES[error.reply.status] ?? 'UNPROCESSABLE';
      return ok({ data: { [root]: null }, errors: [{ type, path: [root], message: error.message }] });
    }
  },
};
