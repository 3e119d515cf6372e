import { statusOf } from '../../github/errors.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import { workRefOf } from '../../schema/names.ts';
import type { ViewContext } from '../../views/context.ts';
import { releaseNotes } from '../../views/release.ts';
import type { Pass, RepoContext } from '../context.ts';
import type { EffectOutcome } from '../events.ts';
import { branchRefOf, hasDefaultBranchMoved } from '../observe/branch.ts';
import { takenTags } from '../operations/versions.ts';
import { Overtaken, published, type EffectHandler } from './handler.ts';

export function merge(pass: Pass, { ledger }: ViewContext, pull: number, commit: string): EffectHandler {
  const { client } = pass;
  const hasDrifted = ledger.base !== pass.defaultHead;

  async function enqueue() {
    const { nodeId } = await client.pull(pull);
    const { queuedAt } = await client.queuePlace(nodeId);
    return published({ queuedAt: queuedAt ?? (await client.enqueue(nodeId, commit)) });
  }

  async function send() {
    // Another job may just have taken this one's version. The next pass will know.
    if (await hasDefaultBranchMoved(pass)) throw new Overtaken('The default branch has moved.');
    const rules = await client.branchRules(client.info.defaultBranch);
    if (rules.some(({ type }) => type === 'merge_queue')) return enqueue();
    try {
      await client.merge(pull, commit);
      return published();
    } catch (error) {
      if (statusOf(error) !== 405) throw error;
      // Classic branch protection is not among the rules. Its refusal names a queue, but not that the branch is behind.
      if (/merge queue/i.test(String(error))) return enqueue();
      const isStrict = rules.some(({ parameters }) => parameters.strict_required_status_checks_policy === true);
      if (hasDrifted && (isStrict || (await client.pull(pull)).mergeableState === 'behind'))
        return published({ isBehind: true });
      throw error;
    }
  }

  return {
    find: async () => ((await client.pull(pull)).merged ? published() : undefined),
    send: () => pass.inTurn(send),
  };
}

export function release(pass: Pass, context: ViewContext, effect: Effect & { kind: 'release' }): EffectHandler {
  const { client } = pass;
  const { version, commit } = effect;
  const tag = `v${version}`;
  const draft = { ...releaseNotes(context, version), tag, commit, draft: context.config.ship.release === 'draft' };
  async function find() {
    const found = (await client.releases()).find((each) => each.tag === tag && each.commit === commit);
    return found && published({ id: found.id, url: found.url });
  }
  async function create(): Promise<EffectOutcome> {
    // GitHub would take a second draft of one tag, or put the release on a tag that is elsewhere.
    if ((await takenTags(pass)).includes(tag))
      return (await find()) ?? { type: 'refused', effect, detail: `The tag ${tag} is taken.` };
    const { id, url } = await client.createRelease(draft);
    return published({ id, url });
  }
  return { find, send: () => pass.inTurn(create) };
}

/** A cancelled job keeps its refs, since it can come back. A branch with newer commits is someone's work. */
export async function removeRefs({ client, mirror }: RepoContext, context: ViewContext): Promise<void> {
  const { issue, end, head } = context.ledger;
  if (end?.how === 'cancelled') return;
  const remote = await client.remote();
  const branch = branchRefOf(context);
  const refs = await mirror.fetch(remote, [`${workRefOf(issue, '')}*`, branch]);
  const work = [...refs.keys()].filter((ref) => ref !== branch).map((ref) => ({ ref, to: null }));
  // Unlanded work that was paid for is kept, unless the job shipped.
  if (work.length > 0 && end?.how === 'shipped') await mirror.push(remote, work);
  if (refs.get(branch) === head.commit) await mirror.push(remote, [{ ref: branch, to: null, from: head.commit }]);
}
