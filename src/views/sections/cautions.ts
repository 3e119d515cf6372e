// What a person should know before approving. Each is a section, or nothing.
import { historyOf, passed, stateOf } from '../../pipeline/ledger/ledger.ts';
import { signoffsOf } from '../../pipeline/tasks/ship.ts';
import { failingLines } from '../../schema/failing-lines.ts';
import { isGreen } from '../../schema/result.ts';
import { taskOf } from '../../schema/task.ts';
import type { ViewContext } from '../context.ts';
import { codeBlock, codeSpan, quote, text } from '../text/escape.ts';
import { room } from '../text/links.ts';
import { blocks, bullets, dotted, section, tick, within } from '../text/markdown.ts';
import { taskName } from '../text/names.ts';
import { findingLine, worstFirst } from './findings.ts';

const BYTES = 3000;

const listed = (context: ViewContext, title: string, items: string[]) =>
  section(title, bullets(room(context, BYTES), [...new Set(items)]));

/** The files that a task's guards listed, of those that it landed or is about to. */
const filesBy = ({ ledger, progress }: ViewContext, field: 'outside' | 'editedTests') =>
  historyOf(ledger, 'guards').flatMap(({ task, [field]: files = [] }) => {
    const { landings, candidate } = stateOf(ledger, task);
    const isDropped = !progress.tasks.some(({ id }) => id === task);
    const changed = new Set([...landings, isDropped ? undefined : candidate].flatMap((work) => work?.files ?? []));
    return files.filter((file) => changed.has(file)).map((file) => dotted(codeSpan(file), taskName(task)));
  });

export const outsideContracts = (context: ViewContext) =>
  listed(context, 'Files outside the contracts', filesBy(context, 'outside'));

export const editedTests = (context: ViewContext) =>
  listed(context, 'Existing tests that were edited', filesBy(context, 'editedTests'));

export const changeableTests = (context: ViewContext) =>
  listed(
    context,
    'Tests that the plan may rewrite',
    (context.ledger.planDraft?.plan.sprints ?? []).flatMap(({ sprint, changesTests = [] }) =>
      changesTests.map((file) => dotted(codeSpan(file), `sprint ${sprint}`)),
    ),
  );

export const flakyCommands = (context: ViewContext) =>
  listed(
    context,
    'Flaky commands',
    historyOf(context.ledger, 'checks')
      .flatMap(({ checks }) => checks.filter(({ status }) => status === 'flaky'))
      .map(({ run }) => `${codeSpan(run)} failed, then passed`),
  );

export function redStart(context: ViewContext): string {
  const { survey, start, planDraft } = context.ledger;
  const red = survey?.code === start?.code ? (survey?.checks ?? []).filter((check) => !isGreen(check)) : [];
  const failures = red.map(({ run, status, output }) =>
    blocks(
      `- ${codeSpan(run)} ${status === 'not-run' ? 'did not run' : 'fails'}`,
      codeBlock(failingLines(output), 1500),
    ),
  );
  return section(
    `The starting commit is red, so ${planDraft?.author === 'agent' ? 'the plan repairs it first' : 'the first sprint must repair it'}`,
    within(room(context, 3 * BYTES), failures),
  );
}

export function unwrittenDocs({ ledger }: ViewContext): string {
  const { landings, products } = stateOf(ledger, 'docs');
  if (landings.length === 0 || landings.some(({ files }) => files.length > 0)) return '';
  return section('The doc writer changed nothing', quote(products.at(-1)?.summary ?? '') || 'It gave no reason.');
}

/** The architect's notes are about the PRD, and belong to its gate. */
export function remainingNotes(context: ViewContext): string {
  // What a machine check found in a merge was mended before the head moved.
  const notes = [...context.ledger.findings.values()].filter(
    ({ state, raiser, source }) =>
      state === 'note' && raiser !== 'person' && taskOf(raiser).gate === 'ship' && source !== 'checks',
  );
  return listed(context, 'Notes that remain', worstFirst(notes).map(findingLine));
}

export const signoffRows = (context: ViewContext) =>
  listed(
    context,
    'Sign-off',
    signoffsOf(context).map(({ key, paths, by }) => {
      const names = by.map((login) => login.replace(/^@/, '')).join(' or ');
      return tick(passed(context.ledger, key), `${text(names)} for ${codeSpan(paths.join(', '))}`);
    }),
  );
