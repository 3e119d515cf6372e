import { wrapAnsi } from 'fast-wrap-ansi';
import { styleIn } from '../../pipeline/graph/release.ts';
import type { Task } from '../../pipeline/graph/task.ts';
import { stateOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { branchOf } from '../../schema/names.ts';
import { taskOf } from '../../schema/task.ts';
import type { Ticket } from '../../schema/work.ts';
import { inert, plainLines } from '../text/escape.ts';
import { blocks } from '../text/markdown.ts';
import { capital, inWords, taskName } from '../text/names.ts';
import { inStyle, typeOfJob } from './subject.ts';

const WIDTH = 72;
/** commitlint's limit. A subject that is cut can say the opposite of what it meant. */
const SUBJECT_CHARACTERS = 100;
const BODY_CHARACTERS = 2000;
/** Git and release tools act on a line that starts like this. */
const TRAILER = /\b(?:[a-z]+-){1,3}(?:by|as)(?=:)|\bBREAKING[ -]CHANGE/gi;

/** Whole, this line is Slipway's own, so it can be taken out of any commit that a rebase or squash has carried it to. */
const MARKER = '[skip ci] until a person has approved this code.';

/** Keeps a commit out of the repository's CI, if that is withheld. The subject stays first, and the trailers last. */
export const withMarker = ({ withheldFrom }: Ledger, text: string) =>
  withheldFrom.length === 0 || text.includes(MARKER) ? text : text.replace(/\n\n|$/, `\n\n${MARKER}$&`);

/** Every form that GitHub honours, since a person may have marked a commit too. */
const ANY_MARKER = / ?\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true$/gim;

export const withoutMarker = (text: string) =>
  text.replaceAll(`\n\n${MARKER}`, '').replaceAll(MARKER, '').replace(ANY_MARKER, '');

const asWords = (trailer: string) => trailer.toLowerCase().replaceAll('-', ' ');

function message(ledger: Ledger, author: string, subject: string, body: string[]): string {
  const paragraphs = plainLines(body.join('\n\n'), BODY_CHARACTERS).split(/\n\s*\n/);
  const wrapped = paragraphs.map((paragraph) =>
    paragraph
      .split(/\n(?=\s*[-*] )/)
      .map((item) => wrapAnsi(inert(item, Infinity).replace(TRAILER, asWords), WIDTH, { hard: true }))
      .join('\n'),
  );
  const signOff = styleIn(ledger).signsOff ? `\nSigned-off-by: ${author}` : '';
  return withMarker(ledger, blocks(subject.replace(TRAILER, asWords), ...wrapped, `Refs: #${ledger.issue}${signOff}`));
}

export function landingMessage(ledger: Ledger, task: Task, author: string): string {
  if (task.seed)
    return message(
      ledger,
      author,
      `Merge branch '${inert(ledger.start?.baseBranch ?? '')}' into ${branchOf(ledger.issue)}`,
      [],
    );

  const { products, landed } = stateOf(ledger, task.id);
  const fresh = products.filter(({ finished, at }) => finished && at > (landed?.at ?? ''));
  const written = fresh.findLast(({ commitMessage }) => commitMessage?.subject.trim())?.commitMessage;
  const asked = [...ledger.findings.values()].filter(
    ({ owner, raiser, state }) => owner?.task === task.id && raiser !== task.id && state !== 'closed',
  );

  const isDocs = taskOf(task.id).about === 'docs';
  const type = task.contract ? typeOfJob(ledger) : isDocs ? 'docs' : 'fix';
  const subject =
    written?.subject ??
    task.contract?.title ??
    (isDocs ? 'Update the docs' : `Resolve ${inert(asked[0]?.title ?? 'a finding')}`);
  // If its maker wrote no message, its summary says what changed, and what was asked says why.
  const summaries = new Map(fresh.map(({ role, summary }) => [role, summary])).values();
  const reasons = asked.length > 0 ? asked.map(({ title }) => `- ${title}`).join('\n') : `- ${ledger.prd?.title}`;
  const body = written?.body.trim() ? [written.body] : [...summaries, `Why:\n${reasons}`];
  return message(ledger, author, inStyle(ledger, subject, type, SUBJECT_CHARACTERS), body);
}

export function recordsMessage(ledger: Ledger, author: string): string {
  const names = [...ledger.unrecorded].map(
    (task) => (taskOf(task).about === 'document' ? 'the ' : '') + taskName(task),
  );
  return message(ledger, author, inStyle(ledger, `Record ${names.join(', ')}`, 'chore', WIDTH), [
    'Reviewers read these records on the branch.',
  ]);
}

export const cleaningMessage = (ledger: Ledger, author: string) =>
  message(ledger, author, inStyle(ledger, 'Remove the records', 'chore', WIDTH), [
    'They were for review only. The pull request links to them.',
  ]);

export const ciMessage = (ledger: Ledger, author: string) =>
  withoutMarker(
    message(ledger, author, inStyle(ledger, 'Start CI', 'chore', WIDTH), [
      'The commit before this one skips CI, and would lose its signature if it were reworded.',
    ]),
  );

export const workMessage = ({ id, task, actor, attempt }: Ticket) =>
  `${capital(taskName(task))}, attempt ${attempt}: work of the ${inWords(actor)}\n\nOrder ${id}.`;
