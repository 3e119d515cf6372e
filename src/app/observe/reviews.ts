import type { Review } from '../../github/reviews.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import { isOpen, passed, pullOf, waitsOf } from '../../pipeline/ledger/ledger.ts';
import { holdsFor, isInDoubt } from '../../pipeline/ledger/waits.ts';
import { revise, type Remark } from '../../pipeline/people/feedback.ts';
import { evaluateApproval, isHeard, withdrawApproval } from '../../pipeline/people/reviews.ts';
import { currentGate } from '../../pipeline/steps/gates.ts';
import { shipApproval } from '../../pipeline/tasks/ship.ts';
import { recordPaths } from '../../schema/names.ts';
import { visibleText } from '../../schema/parse/issue.ts';
import type { WaitOf } from '../../schema/wait.ts';
import type { Pass } from '../context.ts';
import { personOf } from './person.ts';

type OpenGate = WaitOf<'gate'>;

export const sourceOf = ({ id }: Review) => `review:${id}`;

/** Weighs each review once, when it is first seen: GitHub may move an approval to another commit later. */
export async function observeReviews(pass: Pass, job: MutableJob, pull: number): Promise<void> {
  const { ledger, config } = job;
  const all = (await pass.client.reviews(pull)).filter(({ user }) => !user.isBot);
  const reviews = all.filter((review) => !ledger.heard.has(sourceOf(review)));

  record(job, ...withdrawApproval(job, all));

  let isContested = false;
  for (const review of reviews.filter(({ state }) => state === 'CHANGES_REQUESTED')) {
    const person = await personOf(pass, review.user);
    record(job, { type: 'heard', source: sourceOf(review) });
    if (!isHeard(config, person)) continue;
    isContested = true;
    const text = visibleText(review.body).trim();
    const remarks = [...(text ? [{ text }] : []), ...(await unansweredThreads(pass, job))];
    record(job, revise(job, person.login, remarks.length > 0 ? remarks : [{ text: 'Changes were requested.' }]));
  }

  for (const review of reviews.filter(({ state }) => state === 'APPROVED')) {
    // Whether it came after the gate opened cannot be told until the opening is journalled.
    if (waitsOf(ledger, 'gate').length > 0 && !currentGate(ledger)) {
      pass.unsettled.add(ledger.issue);
      return;
    }
    const gate = currentGate(ledger);
    const person = await personOf(pass, review.user);
    record(job, { type: 'heard', source: sourceOf(review) });
    if (!isHeard(config, person)) continue;
    const inline = (await pass.client.threadComments(pull)).filter((comment) => comment.review === review.id);
    const remarks = [review.body, ...inline.map(({ path, body }) => `${path}: ${body}`)];
    const facts = evaluateApproval(job, {
      id: review.id,
      person,
      submittedAt: review.submittedAt,
      sawContent: gate !== undefined && (await holdsContent(pass, job, gate, review)),
      isContested,
      isOpposed: gate && (await isOpposed(pass, job, gate, all)),
      remarks: remarks.map((remark) => visibleText(remark).trim()).filter(Boolean),
    });
    record(job, ...facts);
  }
}

/** Dismissing a review need not change its pull request, so an approved job's reviews are read regardless. */
export async function observeDismissal(pass: Pass, job: MutableJob): Promise<void> {
  const { ledger } = job;
  const pull = pullOf(ledger)?.id;
  if (pull && !ledger.end && !isInDoubt(ledger) && passed(ledger, shipApproval(job).key))
    record(job, ...withdrawApproval(job, await pass.client.reviews(pull)));
}

/** Whether someone's last word is a request for changes to this very content. */
async function isOpposed(pass: Pass, job: MutableJob, gate: OpenGate, reviews: Review[]): Promise<boolean> {
  const last = new Map(reviews.filter(({ state }) => state !== 'COMMENTED').map((each) => [each.user.login, each]));
  for (const review of last.values()) {
    if (review.state !== 'CHANGES_REQUESTED' || !(await holdsContent(pass, job, gate, review))) continue;
    if (isHeard(job.config, await personOf(pass, review.user))) return true;
  }
  return false;
}

/** Whether a review was made on exactly this gate's content. */
async function holdsContent(pass: Pass, { ledger }: MutableJob, { gate, commit: opened }: OpenGate, review: Review) {
  const { mirror, remote } = pass;
  const reviewed = review.commit;
  if (!reviewed || (await mirror.fetchCommits(remote, [opened, reviewed])).length > 0) return false;
  const { prd, plan, contracts } = recordPaths;
  const paths = (gate === 'prd' ? [prd] : [prd, plan, contracts]).map((pathOf) => pathOf(ledger.issue));
  const contentOf = async (commit: string) =>
    gate === 'ship' ? mirror.codeTreeOf(commit) : (await mirror.idsOf(commit, paths)).join();

  const [atOpening, atReview, atHead] = await Promise.all([opened, reviewed, ledger.head.commit].map(contentOf));
  // A person may have reformatted a document since, which changes its bytes and not what it says.
  return atReview === atOpening || (atReview === atHead && holdsFor(ledger, 'records').length === 0);
}

/** The unresolved threads in which a writer or sign-off person has had the last word. */
export async function unansweredThreads(pass: Pass, { ledger, config }: MutableJob): Promise<Remark[]> {
  const pull = pullOf(ledger)?.id;
  const carried = new Set([...ledger.findings.values()].filter(isOpen).map(({ thread }) => thread));
  const remarks: Remark[] = [];
  for (const { comments } of pull ? await pass.client.unresolvedThreads(pull) : []) {
    const [first] = comments;
    if (!first || carried.has(first.id)) continue;
    const lines: string[] = [];
    let isAnswered = false;
    for (const { user, body } of comments) {
      const isOurs = user.login === pass.identity.login;
      if (!isOurs && !isHeard(config, await personOf(pass, user))) continue;
      isAnswered = isOurs;
      lines.push(`${lines.length > 0 ? `${user.login}: ` : ''}${visibleText(body).trim()}`);
    }
    if (lines.length === 0 || isAnswered) continue;
    remarks.push({ text: lines.join('\n\n'), file: first.path, line: first.line, thread: first.id });
  }
  return remarks;
}
