import { waitsOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { PersonWait } from '../../pipeline/output/effects.ts';
import { progressOf } from '../../pipeline/steps/progress.ts';
import type { ViewContext } from '../../views/context.ts';
import type { LocalStack } from '../local-stack.ts';
import { JobWatch, type JobSnapshot } from './job-watch.ts';
import { ownerOf } from './owner.ts';
import { progressLines } from './progress.ts';
import { showWait } from './show-wait.ts';

export type TypedReply = { approve: true } | { comment: string };

/** Answers a wait that has just been shown. The signal aborts if it needs no answer after all. */
export type AskPerson = (wait: PersonWait, ledger: Ledger, signal: AbortSignal) => Promise<TypedReply>;

/** Shows a job's progress and puts its calls to a person, until it ends. */
export async function followJob(
  stack: LocalStack,
  issue: number,
  askPerson: AskPerson,
  signal: AbortSignal,
): Promise<Ledger> {
  const owner = ownerOf(stack);
  const watch = new JobWatch(stack, issue);
  let told = 0;

  async function proceed(seen: JobSnapshot, context: ViewContext): Promise<JobSnapshot> {
    const { ledger, status } = seen;
    if (status?.waitingFor === 'merge' && stack.config.ship.merge === 'manual') {
      await owner.merge(ledger);
      return watch.after(seen, signal, (later) => later.ledger.end !== undefined);
    }
    const wait = waitIn(seen);
    if (!wait) return watch.after(seen, signal);

    console.log(`\n${showWait(context, wait)}\n`);
    const reply = await ask(wait, seen);
    if (!reply) return watch.look();
    await ('approve' in reply ? owner.approve(ledger) : owner.comment(ledger, reply.comment));
    return watch.after(seen, signal, (later) => later.ledger.heard.size > ledger.heard.size);
  }

  /** Gives no reply if the wait is settled some other way first. */
  async function ask(wait: PersonWait, seen: JobSnapshot): Promise<TypedReply | undefined> {
    const settled = new AbortController();
    const asking = AbortSignal.any([signal, settled.signal]);
    const lifted = watch.after(seen, asking, ({ ledger }) => !ledger.waits.has(wait.id)).then(() => undefined);
    return Promise.race([askPerson(wait, seen.ledger, asking), lifted]).finally(() => settled.abort());
  }

  try {
    for (let seen = await watch.look(); ;) {
      const context = contextOf(stack, seen.ledger);
      for (const line of seen.facts.slice(told).flatMap((fact) => progressLines(context, fact))) console.log(line);
      told = seen.facts.length;
      if (seen.ledger.end) return seen.ledger;
      if (!seen.ledger.start && seen.ledger.notices.length > 0) {
        await owner.withdraw(seen.ledger);
        throw new Error('That started no job. Commit any correction, or reword the concept, and run this again.');
      }
      seen = await proceed(seen, context);
    }
  } finally {
    watch.close();
  }
}

/** A decision is put at once, while other work goes on. A hold or a gate waits until nothing else can move. */
function waitIn({ ledger, status }: JobSnapshot): PersonWait | undefined {
  const [decision] = waitsOf(ledger, 'decision');
  if (decision) return decision;
  if (status?.waitingFor === 'hold') return waitsOf(ledger, 'hold')[0];
  return waitsOf(ledger, 'gate').find(({ gate }) => gate === status?.waitingFor);
}

function contextOf({ config, standIn, repo }: LocalStack, ledger: Ledger): ViewContext {
  const job = { ledger, config, now: new Date() };
  return { ...job, progress: progressOf(job), repoUrl: `${standIn.url}/${repo}` };
}
