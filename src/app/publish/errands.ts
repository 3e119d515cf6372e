import { statusOf } from '../../github/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import type { Effect } from '../../pipeline/effects.ts';
import { record } from '../../pipeline/job.ts';
import { pullOf } from '../../pipeline/ledger.ts';
import { hold } from '../../pipeline/waits.ts';
import { branchOf } from '../../schema/names.ts';
import { callComment } from '../../views/comments/call.ts';
import { noticeComment } from '../../views/comments/notice.ts';
import { threadReply } from '../../views/comments/reply.ts';
import { pullDrawing } from '../../views/pull.ts';
import { firstText } from '../../views/pull/redraw.ts';
import type { Scene } from '../../views/scene.ts';
import { verdictCheck } from '../../views/verdict.ts';
import { externalIdOf } from '../observe/integrity.ts';
import type { Letter, Pass, Site } from '../site.ts';
import { comment, openGate, reply } from './conversation.ts';
import type { Dashboard } from './dashboard.ts';
import { dispatch } from './dispatch.ts';
import type { Errand } from './errand.ts';
import { notify } from './notify.ts';
import { merge, release, removeRefs } from './shipping.ts';

/** How an effect is carried out. Nothing, if it has to wait for the pull request. */
export function errandFor(
  site: Pass,
  scene: Scene,
  key: string,
  effect: Effect,
  dashboard: Dashboard,
): Errand | undefined {
  const { client } = site;
  const { ledger } = scene;
  const { issue } = ledger;
  const pull = pullOf(ledger)?.id;
  const harmless = (act: () => Promise<unknown>): Errand => ({ run: () => act().then(() => ({})) });

  switch (effect.kind) {
    case 'dispatch': {
      const order = ledger.open.get(effect.order);
      return order && dispatch(site, order);
    }
    case 'cancel':
      return harmless(() => client.cancelRun(effect.run));
    case 'pull':
      return openPull(site, scene, dashboard);
    case 'gate':
      return pull ? { ...openGate(site, scene, key, pull, effect.wait), refused: holdFor('open the gate') } : undefined;
    case 'call':
      return comment(site, key, pull ?? issue, callComment(scene, effect.wait));
    case 'notice':
      return comment(site, key, effect.on ?? pull ?? issue, noticeComment(scene, effect.notice));
    case 'reply':
      return pull ? reply(site, key, pull, effect.thread, threadReply(effect.finding)) : undefined;
    case 'reaction':
      return harmless(() => client.react(effect.comment ? { comment: effect.comment } : { issue }, 'eyes'));
    case 'notify':
      return notify(site, scene, effect.about, site.settings.notifyUrls[effect.channel ?? 0] ?? '');
    case 'verdict':
      return postVerdict(site, scene, key, effect);
    case 'merge':
      return pull ? merge(site, key, pull, effect.commit) : undefined;
    case 'release':
      return release(site, scene, key, effect);
    case 'close':
      return harmless(() => client.closeIssue(issue));
    case 'tidy':
      return harmless(() => removeRefs(site, scene));
  }
}

const holdFor =
  (what: string) =>
  (detail: string): Letter['deliver'] =>
  (_pass, job) =>
    record(job, ...hold(job.ledger, { rule: 'fault', detail: `GitHub would not let Slipway ${what}: ${detail}` }));

function openPull({ client }: Site, scene: Scene, dashboard: Dashboard): Errand {
  const draft = { branch: branchOf(scene.ledger.issue), ...firstText(pullDrawing(scene)) };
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
  { client, identity }: Site,
  scene: Scene,
  key: string,
  effect: Effect & { kind: 'verdict' },
): Errand {
  const check = { ...verdictCheck(scene, effect.evidence), externalId: externalIdOf(scene.ledger.issue, key) };
  return {
    async find() {
      const posted = await client.checkRuns(effect.commit, check.name, 'all');
      const found = posted.find(({ appId, externalId }) => appId === identity.id && externalId === check.externalId);
      return found && { id: found.id, url: found.url };
    },
    run: () => client.createCheck(effect.commit, check),
  };
}
