import { statusOf } from '../../github/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import { record } from '../../pipeline/ledger/job.ts';
import { pullOf } from '../../pipeline/ledger/ledger.ts';
import { hold } from '../../pipeline/ledger/waits.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import { branchOf } from '../../schema/names.ts';
import { verdictCheck } from '../../views/check-runs/verdict.ts';
import { callComment } from '../../views/comments/call.ts';
import { noticeComment } from '../../views/comments/notice.ts';
import { threadReply } from '../../views/comments/reply.ts';
import type { ViewContext } from '../../views/context.ts';
import { pullDrawing } from '../../views/pull/description.ts';
import { firstText } from '../../views/pull/redraw.ts';
import type { JobEvent, Pass, RepoContext } from '../context.ts';
import { externalIdOf } from '../observe/integrity.ts';
import { announceGate, comment, reply } from './conversation.ts';
import type { Dashboard } from './dashboard.ts';
import { dispatch } from './dispatch.ts';
import type { EffectHandler } from './handler.ts';
import { notify } from './notify.ts';
import { merge, release, removeRefs } from './shipping.ts';

/** How an effect is carried out. Nothing, if it has to wait for the pull request. */
export function handlerFor(
  repo: Pass,
  context: ViewContext,
  key: string,
  effect: Effect,
  dashboard: Dashboard,
): EffectHandler | undefined {
  const { client } = repo;
  const { ledger } = context;
  const { issue } = ledger;
  const pull = pullOf(ledger)?.id;
  const harmless = (act: () => Promise<unknown>): EffectHandler => ({ run: () => act().then(() => ({})) });

  switch (effect.kind) {
    case 'dispatch': {
      const order = ledger.open.get(effect.order);
      return order && dispatch(repo, order);
    }
    case 'cancel':
      return harmless(() => client.cancelRun(effect.run));
    case 'pull':
      return openPull(repo, context, dashboard);
    case 'gate':
      return pull
        ? { ...announceGate(repo, context, key, pull, effect.wait), refused: holdFor('open the gate') }
        : undefined;
    case 'call':
      return comment(repo, key, pull ?? issue, callComment(context, effect.wait));
    case 'notice':
      return comment(repo, key, effect.on ?? pull ?? issue, noticeComment(context, effect.notice));
    case 'reply':
      return pull ? reply(repo, key, pull, effect.thread, threadReply(effect.finding)) : undefined;
    case 'reaction':
      return harmless(() => client.react(effect.comment ? { comment: effect.comment } : { issue }, 'eyes'));
    case 'notify':
      return notify(repo, context, effect.about, repo.settings.notifyUrls[effect.channel ?? 0] ?? '');
    case 'verdict':
      return postVerdict(repo, context, key, effect);
    case 'merge':
      return pull ? merge(repo, key, pull, effect.commit) : undefined;
    case 'release':
      return release(repo, context, key, effect);
    case 'close':
      return harmless(() => client.closeIssue(issue));
    case 'tidy':
      return harmless(() => removeRefs(repo, context));
  }
}

const holdFor =
  (what: string) =>
  (detail: string): JobEvent['deliver'] =>
  (_pass, job) =>
    record(job, ...hold(job.ledger, { rule: 'fault', detail: `GitHub would not let Slipway ${what}: ${detail}` }));

function openPull({ client }: RepoContext, context: ViewContext, dashboard: Dashboard): EffectHandler {
  const draft = { branch: branchOf(context.ledger.issue), ...firstText(pullDrawing(context)) };
  function receipt(pull: Pull) {
    dashboard.opened(pull);
    return { id: pull.number, url: pull.url, nodeId: pull.nodeId };
  }
  async function find() {
    const found = await client.findPull(draft.branch);
    return found && receipt(found);
  }
  return {
    find,
    run: () =>
      client.createPull(draft).then(receipt, async (error: unknown) => {
        if (statusOf(error) !== 422 || !/already exists/i.test(String(error))) throw error;
        return (await find()) ?? Promise.reject(new Error('The pull request exists, but cannot be read yet.'));
      }),
    refused: holdFor('open the pull request'),
  };
}

function postVerdict(
  { client, identity }: RepoContext,
  context: ViewContext,
  key: string,
  effect: Effect & { kind: 'verdict' },
): EffectHandler {
  const check = { ...verdictCheck(context, effect.evidence), externalId: externalIdOf(context.ledger.issue, key) };
  return {
    async find() {
      const posted = await client.checkRuns(effect.commit, check.name, 'all');
      const found = posted.find(({ appId, externalId }) => appId === identity.id && externalId === check.externalId);
      return found && { id: found.id, url: found.url };
    },
    run: () => client.createCheck(effect.commit, check),
  };
}
