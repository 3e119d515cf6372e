import type { Issue } from '../../github/issues.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import { holdsFor, isInDoubt, lift } from '../../pipeline/ledger/waits.ts';
import { applyCommand } from '../../pipeline/people/commands.ts';
import { isWriter, type Person } from '../../pipeline/people/reviews.ts';
import { COMMANDS, isKind, type Command, type CommandThat } from '../../schema/command.ts';
import type { FactOf } from '../../schema/fact.ts';
import type { Notice, Refusal } from '../../schema/notice.ts';
import type { Pass } from '../context.ts';
import { checksSeenAt } from '../operations/ci.ts';
import { reroute, start } from './intake.ts';
import { personOf } from './person.ts';
import { revive } from './pull.ts';
import { unansweredThreads } from './reviews.ts';
import { noteTakenRuns } from './runs.ts';

export interface GivenCommand extends Pick<FactOf<'heard'>, 'source' | 'comment' | 'opening'> {
  command: Command;
  person: Person;
  /** The issue or pull request where it was said. */
  on?: number;
  issue?: Issue;
  /** When it was said, by GitHub's clock. A button does not tell. */
  at?: string;
}

/** Runs a writer's command, once. */
export async function handleCommand(pass: Pass, job: MutableJob, given: GivenCommand): Promise<void> {
  const { source, comment, opening, person, on } = given;
  if (job.ledger.heard.has(source) || !isWriter(person)) return;
  const notice = await run(pass, job, given);
  record(job, { type: 'heard', source, comment, opening });
  if (notice) record(job, { type: 'noted', notice, on });
}

const refusal = (why: Refusal): Notice => ({ about: 'refusal', why });

async function run(pass: Pass, job: MutableJob, given: GivenCommand): Promise<Notice | undefined> {
  const { ledger } = job;
  const { command, person } = given;
  if (command.name === 'invalid')
    return command.isUnread
      ? refusal('too-intricate')
      : { about: 'help', typed: command.typed, nearest: command.nearest };
  if (isInDoubt(ledger) && command.name !== 'help') return accept(job, given);
  if (isKind(command, 'informs')) return inform(pass, job, command, given.on ?? ledger.issue);

  const revives = command.name === 'start' || command.name === 'resume';
  if (revives && ledger.end?.how === 'cancelled') return (await revive(pass, job)) ? undefined : refusal('reopen');
  if (isKind(command, 'starts')) {
    if (ledger.end) return refusal('finished');
    if (ledger.start) return reroute(pass, job, command, person.login);
    const issue = given.issue ?? (await pass.client.issue(ledger.issue));
    if (!issue || issue.isPull) return refusal('no-job');
    if (issue.state !== 'open') return refusal('reopen');
    const text = await textAskedFor(pass, issue.number, given.at ?? pass.now.toISOString());
    return text ? start(pass, job, text, command, person.login, given.comment) : refusal('edited');
  }

  // Who may approve is in the configuration.
  if (COMMANDS[command.name].by === 'approver' && pass.configProblems) return refusal('needs-valid-file');

  if (command.name === 'retry') await noteTakenRuns(pass, job);
  const threads = command.name === 'revise' ? await unansweredThreads(pass, job) : [];
  const checks = command.name === 'waive' ? await checksSeenAt(pass, job, given.at ?? pass.now.toISOString()) : [];
  const facts = applyCommand(job, command, person, { threads, checks });
  if (typeof facts === 'string') return refusal(facts);
  record(job, ...facts.map((fact) => (fact.type === 'noted' ? { ...fact, on: given.on } : fact)));
  return undefined;
}

async function inform(
  pass: Pass,
  job: MutableJob,
  command: CommandThat<'informs'>,
  on: number,
): Promise<Notice | undefined> {
  switch (command.name) {
    case 'help':
      return { about: 'help' };
    case 'status':
      return job.ledger.start ? { about: 'status' } : refusal('no-job');
    case 'doctor': {
      const commit = pass.defaultHead;
      record(job, { type: 'doctor-called', commit, code: await pass.mirror.codeTreeOf(commit), on });
      return undefined;
    }
  }
}

/** The issue's text, unless someone who is not a writer has changed it since. Within one second, the order is unknown. */
async function textAskedFor(pass: Pass, issue: number, askedAt: string) {
  const { edits, ...text } = await pass.client.issueText(issue);
  const editors = new Map(edits.filter(({ at }) => at >= askedAt).map(({ by }) => [`${by.login} ${by.isBot}`, by]));
  for (const editor of editors.values()) if (!isWriter(await personOf(pass, editor))) return undefined;
  return text;
}

/** While the journal is in doubt nothing in it can be acted on, so an admin's `retry` is the only command. */
function accept(job: MutableJob, { command, person }: GivenCommand): Notice | undefined {
  // A rewind makes old commands look unheard. One that was written before the hold cannot be its answer.
  if (job.unsaved.some((fact) => fact.type === 'waiting' && 'rule' in fact.wait && fact.wait.rule === 'journal'))
    return undefined;
  if (command.name !== 'retry' || person.permission !== 'admin') return refusal('needs-admin');
  record(job, { type: 'accepted', by: person.login }, ...lift(holdsFor(job.ledger, 'journal')));
  return undefined;
}
