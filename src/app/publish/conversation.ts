import { unless } from '../../github/errors.ts';
import type { Comment } from '../../github/issues.ts';
import type { Review } from '../../github/reviews.ts';
import { evidenceFor } from '../../pipeline/ledger/ledger.ts';
import { signoffsOf } from '../../pipeline/tasks/ship.ts';
import type { WaitOf } from '../../schema/wait.ts';
import { dismissalMessage, gateComment } from '../../views/comments/gate.ts';
import type { ViewContext } from '../../views/context.ts';
import { marker } from '../../views/text/marker.ts';
import type { RepoContext } from '../context.ts';
import { sourceOf } from '../observe/reviews.ts';
import { published, type EffectHandler } from './handler.ts';

const marked = (text: string, key: string) => `${text}\n\n${marker(key)}`;

const isMarked = (repo: RepoContext, key: string) => (comment: Pick<Comment, 'user' | 'body'>) =>
  comment.user.login === repo.identity.login && comment.body.trimEnd().endsWith(marker(key));

export const comment = (repo: RepoContext, key: string, on: number, text: string): EffectHandler => ({
  async find() {
    const found = (await repo.client.comments(on)).find(isMarked(repo, key));
    return found && published({ id: found.id });
  },
  send: async () => published({ id: (await repo.client.comment(on, marked(text, key))).id }),
});

export const reply = (repo: RepoContext, key: string, pull: number, thread: number, text: string): EffectHandler => ({
  find: async () => ((await repo.client.threadComments(pull)).some(isMarked(repo, key)) ? published() : undefined),
  send: async () => published({ id: (await repo.client.replyInThread(pull, thread, marked(text, key))).id }),
});

const opened = ({ id, createdAt }: Comment, earlier: Review[]) =>
  published({ id, openedAt: createdAt, lastReview: Math.max(0, ...earlier.map((review) => review.id)) });

/** The comment comes last, because its time on GitHub's clock is when the gate opens. */
export function announceGate(
  repo: RepoContext,
  context: ViewContext,
  key: string,
  pull: number,
  wait: WaitOf<'gate'>,
): EffectHandler {
  const { client } = repo;
  const { ledger, config } = context;
  const text = marked(gateComment(context, wait), key);
  const approvers = config.gates.approvers.length > 0 ? config.gates.approvers : [ledger.start?.by ?? ''];
  const signers = wait.gate === 'ship' ? signoffsOf(context).flatMap(({ by }) => by) : [];
  const reviewers = [...new Set([...approvers, ...signers].map((login) => login.replace(/^@/, '')))].slice(0, 15);
  const heard = new Set(ledger.heard.keys());
  // A gate that opens again for a sign-off keeps its approval, which dismissing would take back.
  const keptReview = evidenceFor(ledger, 'approval', wait.key)?.review;

  return {
    async find() {
      const found = (await client.comments(pull)).find(isMarked(repo, key));
      if (!found) return undefined;
      const earlier = (await client.reviews(pull)).filter(({ submittedAt }) => submittedAt < found.createdAt);
      return opened(found, earlier);
    },
    async send(written) {
      const reviews = await client.reviews(pull);
      // Dismissing and requesting are courtesies: a repository's rules may forbid either.
      async function courtesy(name: string, write: () => Promise<unknown>) {
        if (!written.has(name)) await unless([403, 404, 422], write());
        written.add(name);
      }
      for (const review of reviews.filter(
        (each) => each.state === 'APPROVED' && each.id !== keptReview && heard.has(sourceOf(each)),
      )) {
        await courtesy(sourceOf(review), () => client.dismissReview(pull, review.id, dismissalMessage()));
      }
      await courtesy('request', () => client.requestReviewers(pull, reviewers));
      return opened(await client.comment(pull, text), reviews);
    },
  };
}
