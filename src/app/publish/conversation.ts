import { unless } from '../../github/errors.ts';
import { signoffsOf } from '../../pipeline/tasks/ship.ts';
import type { WaitOf } from '../../schema/wait.ts';
import { dismissalMessage, gateComment } from '../../views/comments/gate.ts';
import { marker } from '../../views/marker.ts';
import type { Scene } from '../../views/scene.ts';
import { sourceOf } from '../observe/reviews.ts';
import type { Site } from '../site.ts';
import type { Errand, Once } from './errand.ts';

const marked = (text: string, key: string) => `${text}\n\n${marker(key)}`;

const isMarked =
  ({ identity }: Site, key: string) =>
  ({ user, body }: { user: { login: string }; body: string }) =>
    user.login === identity.login && body.trimEnd().endsWith(marker(key));

export const comment = (site: Site, key: string, on: number, text: string): Errand => ({
  async find() {
    const found = (await site.client.comments(on)).find(isMarked(site, key));
    return found && { id: found.id };
  },
  run: async () => ({ id: (await site.client.comment(on, marked(text, key))).id }),
});

export const reply = (site: Site, key: string, pull: number, thread: number, text: string): Errand => ({
  find: async () => ((await site.client.threadComments(pull)).some(isMarked(site, key)) ? {} : undefined),
  run: async () => ({ id: (await site.client.replyInThread(pull, thread, marked(text, key))).id }),
});

/** The comment comes last, because its time on GitHub's clock is when the gate opens. */
export function openGate(site: Site, scene: Scene, key: string, pull: number, wait: WaitOf<'gate'>): Errand {
  const { client } = site;
  const { ledger, config } = scene;
  const text = marked(gateComment(scene, wait), key);
  const approvers = config.gates.approvers.length > 0 ? config.gates.approvers : [ledger.start?.by ?? ''];
  const signers = wait.gate === 'ship' ? signoffsOf(scene).flatMap(({ by }) => by) : [];
  const reviewers = [...new Set([...approvers, ...signers].map((login) => login.replace(/^@/, '')))].slice(0, 15);
  const spent = new Set(ledger.heard.keys());
  // A gate that opens again for a sign-off keeps its approval, which dismissing would take back.
  const standing = ledger.evidence.get(wait.key)?.review;

  return {
    async find() {
      const found = (await client.comments(pull)).find(isMarked(site, key));
      if (!found) return undefined;
      const earlier = (await client.reviews(pull)).filter(({ submittedAt }) => submittedAt < found.createdAt);
      return { id: found.id, openedAt: found.createdAt, lastReview: Math.max(0, ...earlier.map(({ id }) => id)) };
    },
    async run(once) {
      const reviews = await client.reviews(pull);
      // Dismissing and requesting are courtesies: a repository's rules may forbid either.
      const courtesy: Once = (name, write) => once(name, () => unless([403, 404, 422], write()));
      for (const review of reviews.filter(
        (each) => each.state === 'APPROVED' && each.id !== standing && spent.has(sourceOf(each)),
      )) {
        await courtesy(sourceOf(review), () => client.dismissReview(pull, review.id, dismissalMessage()));
      }
      await courtesy('request', () => client.requestReviewers(pull, reviewers));
      const { id, createdAt } = await client.comment(pull, text);
      return { id, openedAt: createdAt, lastReview: Math.max(0, ...reviews.map((review) => review.id)) };
    },
  };
}
