import { authorize } from '../../../src/local/api/actor.ts';
import { ok } from '../../../src/local/api/reply.ts';
import { bare, exclusively, NO_COMMIT } from '../../../src/local/git/bare.ts';
import { MERGE_METHODS } from '../../../src/local/git/merges.ts';
import { moveRef, refMoved } from '../../../src/local/git/ref-moves.ts';
import { announcePull, close } from '../../../src/local/lifecycle.ts';
import { graphqlRoutes } from '../../../src/local/routes/graphql.ts';
import { missingCheck, rulesOn } from '../../../src/local/routes/protection.ts';
import { timestamp } from '../../../src/local/state/records.ts';
import { APP } from '../../../src/local/state/state.ts';

/** The queue of a default branch that has a `merge_queue` rule. It merges one entry at a time, once the required check passes on it. */
export function mergeQueue() {
  let entries = [];
  const removals = new Map();
  let isPaused = false;
  let working = Promise.resolve();

  const entryOf = (issue) => entries.find((entry) => entry.issue === issue);
  const queueRule = (repo) => rulesOn(repo, repo.defaultBranch).find(({ type }) => type === 'merge_queue');

  async function deleteRef(standIn, entry) {
    const { repo, ref, commit } = entry;
    if (commit) await moveRef(standIn, repo, 'bot', { ref, before: commit, after: NO_COMMIT });
    entry.commit = undefined;
  }

  async function remove(standIn, entry, reason) {
    entries = entries.filter((other) => other !== entry);
    removals.set(entry.issue, { createdAt: timestamp(), reason });
    await deleteRef(standIn, entry);
    announcePull(standIn, entry.issue, 'dequeued', 'bot', { reason: reason.toUpperCase() });
  }

  /** Builds each entry on the one before it, and merges or removes those whose check has ended. */
  async function advance(standIn, repo) {
    const git = bare(standIn, repo);
    let tip = await git.tipOf(repo.defaultBranch);
    let isFirst = true;
    for (const entry of entries.filter((each) => each.repo === repo)) {
      const { issue, head, by } = entry;
      if (entry.onto !== tip) {
        await deleteRef(standIn, entry);
        const method = queueRule(repo).parameters?.merge_method?.toLowerCase() ?? 'merge';
        entry.commit = await MERGE_METHODS[method](git, tip, head, `${issue.title} (#${issue.number})`, by);
        entry.onto = tip;
        entry.ref = `refs/heads/gh-readonly-queue/${repo.defaultBranch}/pr-${issue.number}-${tip}`;
        if (entry.commit)
          await moveRef(standIn, repo, 'bot', { ref: entry.ref, before: NO_COMMIT, after: entry.commit });
      }
      const { commit } = entry;
      const { conclusion } =
        standIn.db.checkRuns
          .where('sha', commit)
          .findLast(({ author, name }) => author === APP.login && name === repo.requiredCheck) ?? {};
      const fault =
        entry.fault ??
        (!commit ? 'merge_conflict' : issue.closed || issue.pull.headSha !== head ? 'manual' : undefined) ??
        (conclusion === 'failure' && !isPaused ? 'failed_checks' : undefined);
      if (fault) {
        await remove(standIn, entry, fault);
        continue;
      }
      isFirst &&= !isPaused && (conclusion === 'success' || !repo.requiredCheck);
      if (isFirst) {
        const move = { ref: `refs/heads/${repo.defaultBranch}`, before: tip, after: commit };
        await git.run(['update-ref', move.ref, commit, tip]);
        close(standIn, issue, by, { mergedAs: commit });
        await refMoved(standIn, repo, by, move);
        await remove(standIn, entry, 'merged');
      }
      tip = commit;
    }
  }

  function wake(standIn) {
    for (const repo of new Set(entries.map((entry) => entry.repo)))
      working = working.then(() => exclusively(repo, () => advance(standIn, repo)));
    return working;
  }

  function enqueue(call, issue, head = issue.pull.headSha) {
    const { standIn, repo, actor } = call;
    authorize(actor, repo, 'contents:write');
    const refusal =
      (!queueRule(repo) && 'No merge queue is required for the base branch') ||
      (entryOf(issue) && 'Pull request is already in the queue') ||
      ((issue.closed || issue.pull.draft) && 'Pull request is not ready to merge') ||
      (head !== issue.pull.headSha && 'The head has changed') ||
      (missingCheck(call, issue) && `Required status check "${repo.requiredCheck}" is expected`);
    if (refusal) return { data: { enqueuePullRequest: null }, errors: [{ type: 'UNPROCESSABLE', message: refusal }] };
    const enqueuedAt = timestamp();
    entries.push({ repo, issue, head, by: actor.login, enqueuedAt });
    void wake(standIn);
    return { data: { enqueuePullRequest: { mergeQueueEntry: { enqueuedAt } } } };
  }

  function placeOf(issue) {
    const entry = entryOf(issue);
    return {
      state: issue.pull.merged ? 'MERGED' : issue.closed ? 'CLOSED' : 'OPEN',
      mergeQueueEntry: entry ? { enqueuedAt: entry.enqueuedAt } : null,
      timelineItems: { nodes: [removals.get(issue) ?? []].flat() },
    };
  }

  function graphql(call) {
    const { query, variables } = call.body;
    if (!query.includes('mergeQueueEntry')) return graphqlRoutes['POST /graphql'](call);
    const { db } = call.standIn;
    const issue = db.issues.get(Number(variables.id.replace('PR_', '')));
    if (!query.includes('enqueuePullRequest')) return ok({ data: { node: placeOf(issue) } });
    return ok(enqueue({ ...call, repo: db.repos.get(issue.repoId) }, issue, variables.head));
  }

  return {
    routes: { 'POST /graphql': graphql },
    wake,
    close() {
      entries = [];
      return working;
    },
    controlsFor: (standIn) => ({
      /** Other required checks are slow: entries are built, and wait. */
      pause: () => void (isPaused = true),
      resume() {
        isPaused = false;
        return wake(standIn);
      },
      /** Another required check has failed on that pull request's entry. */
      fail(number) {
        entries.find(({ issue }) => issue.number === number).fault = 'failed_checks';
        return wake(standIn);
      },
    }),
  };
}
