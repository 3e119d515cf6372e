import { statusOf } from '../../github/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import { pullOf } from '../../pipeline/ledger/ledger.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import { branchOf } from '../../schema/names.ts';
import { verdictCheck } from '../../views/check-runs/verdict.ts';
import { callComment } from '../../views/comments/call.ts';
import { noticeComment } from '../../views/comments/notice.ts';
import { threadReply } from '../../views/comments/reply.ts';
import type { ViewContext } from '../../views/context.ts';
import { pullDrawing } from '../../views/pull/description.ts';
import { firstText } from '../../views/pull/redraw.ts';
import type { Pass, RepoContext } from '../context.ts';
import { externalIdOf } from '../observe/integrity.ts';
import { deleteArtifacts, spentArtifacts } from './artifacts.ts';
import { withWorkingButtons } from './buttons.ts';
import { announceGate, comment, reply } from './conversation.ts';
import { dispatch } from './dispatch.ts';
import { published, type EffectHandler } from './handler.ts';
import { notify } from './notify.ts';
import { merge, release, removeRefs } from './shipping.ts';

/** How an effect is carried out. Nothing, if it has to wait for the pull request. */
export function handlerFor(pass: Pass, context: ViewContext, key: string, effect: Effect): EffectHandler | undefined {
  const { client } = pass;
  const { ledger } = context;
  const { issue } = ledger;
  const pull = pullOf(ledger)?.id;
  const harmless = (act: () => Promise<unknown>): EffectHandler => ({ send: () => act().then(() => published()) });

  switch (effect.kind) {
    case 'dispatch': {
      const order = ledger.open.get(effect.order);
      return order && dispatch(pass, order);
    }
    case 'cancel':
      return harmless(() => client.cancelRun(effect.run));
    case 'pull':
      return openPull(pass, context);
    case 'gate':
      return pull ? announceGate(pass, context, key, pull, effect.wait) : undefined;
    case 'call':
      return comment(pass, key, pull ?? issue, callComment(context, effect.wait));
    case 'notice':
      return comment(pass, key, effect.on ?? pull ?? issue, noticeComment(context, effect.notice));
    case 'reply':
      return pull ? reply(pass, key, pull, effect.thread, threadReply(effect.finding)) : undefined;
    case 'reaction':
      return harmless(() => client.react(effect.comment ? { comment: effect.comment } : { issue }, 'eyes'));
    case 'notify':
      return notify(pass, context, effect);
    case 'verdict':
      return postVerdict(pass, context, key, effect);
    case 'merge':
      return pull ? merge(pass, context, pull, effect.commit) : undefined;
    case 'release':
      return release(pass, context, effect);
    case 'close':
      return harmless(() => client.closeIssue(issue));
    case 'tidy':
      return tidy(pass, context);
  }
}

function tidy(repo: RepoContext, context: ViewContext): EffectHandler {
  const artifacts = spentArtifacts(context.ledger);
  return {
    async send(written) {
      await removeRefs(repo, context);
      await deleteArtifacts(repo, artifacts, written);
      return published();
    },
  };
}

function openPull({ client }: RepoContext, context: ViewContext): EffectHandler {
  const draft = { branch: branchOf(context.ledger.issue), ...firstText(pullDrawing(context)) };
  const receipt = ({ number, url, nodeId }: Pull) => published({ id: number, url, nodeId });
  async function find() {
    const found = await client.findPull(draft.branch);
    return found && receipt(found);
  }
  return {
    find,
    send: () =>
      client.createPull(draft).then(receipt, async (error: unknown) => {
        if (statusOf(error) !== 422 || !/already exists/i.test(String(error))) throw error;
        return (await find()) ?? Promise.reject(new Error('The pull request exists, but cannot be read yet.'));
      }),
  };
}

function postVerdict(
  { client, identity, settings }: RepoContext,
  context: ViewContext,
  key: string,
  effect: Effect & { kind: 'verdict' },
): EffectHandler {
  const check = { ...verdictCheck(context, effect.evidence), externalId: externalIdOf(context.ledger.issue, key) };
  return {
    async find() {
      const posted = await client.checkRuns(effect.commit, check.name, 'all');
      const found = posted.find(({ appId, externalId }) => appId === identity.id && externalId === check.externalId);
      return found && published({ id: found.id, url: found.url });
    },
    send: () => client.createCheck(effect.commit, withWorkingButtons(settings, check)).then(published),
  };
}
