// What a person should know before approving. Each is a section, or nothing.
import { passed, stateOf } from '../pipeline/ledger.ts';
import { signoffsOf } from '../pipeline/tasks/ship.ts';
import { failingLines } from '../schema/failing-lines.ts';
import { isGreen } from '../schema/result.ts';
import { code, codeBlock, quote, text } from './escape.ts';
import { findingLine, worstFirst } from './findings.ts';
import { room } from './links.ts';
import { blocks, bullets, dotted, section, tick, within } from './markdown.ts';
import { taskName } from './names.ts';
import type { Scene } from './scene.ts';

const BYTES = 3000;

const listed = (scene: Scene, title: string, items: string[]) =>
  section(title, bullets(room(scene, BYTES), [...new Set(items)]));

/** The files that a task's guards listed, of those that it landed or is about to. */
const filesBy = ({ ledger, outlook }: Scene, field: 'outside' | 'editedTests') =>
  ledger.history.flatMap(({ task, [field]: files = [] }) => {
    const { landings, candidate } = stateOf(ledger, task);
    const isDropped = !outlook.tasks.some(({ id }) => id === task);
    const changed = new Set([...landings, isDropped ? undefined : candidate].flatMap((work) => work?.files ?? []));
    return files.filter((file) => changed.has(file)).map((file) => dotted(code(file), taskName(task)));
  });

export const outsideContracts = (scene: Scene) =>
  listed(scene, 'Files outside the contracts', filesBy(scene, 'outside'));

export const editedTests = (scene: Scene) =>
  listed(scene, 'Existing tests that were edited', filesBy(scene, 'editedTests'));

export const changeableTests = (scene: Scene) =>
  listed(
    scene,
    'Tests that the plan may rewrite',
    (scene.ledger.draft?.plan.sprints ?? []).flatMap(({ sprint, changesTests = [] }) =>
      changesTests.map((file) => dotted(code(file), `sprint ${sprint}`)),
    ),
  );

export const flakyCommands = (scene: Scene) =>
  listed(
    scene,
    'Flaky commands',
    scene.ledger.history
      .flatMap(({ checks = [] }) => checks.filter(({ status }) => status === 'flaky'))
      .map(({ run }) => `${code(run)} failed, then passed`),
  );

export function redStart(scene: Scene): string {
  const { survey, start, draft } = scene.ledger;
  const red = survey?.code === start?.code ? (survey?.checks ?? []).filter((check) => !isGreen(check)) : [];
  const failures = red.map(({ run, status, output }) =>
    blocks(`- ${code(run)} ${status === 'not-run' ? 'did not run' : 'fails'}`, codeBlock(failingLines(output), 1500)),
  );
  return section(
    `The starting commit is red, so ${draft?.author === 'agent' ? 'the plan repairs it first' : 'the first sprint must repair it'}`,
    within(room(scene, 3 * BYTES), failures),
  );
}

export function unwrittenDocs({ ledger }: Scene): string {
  const { landings, products } = stateOf(ledger, 'docs');
  if (landings.length === 0 || landings.some(({ files }) => files.length > 0)) return '';
  return section('The doc writer changed nothing', quote(products.at(-1)?.summary ?? '') || 'It gave no reason.');
}

/** The architect's notes are about the PRD, and belong to its gate. */
export function remainingNotes(scene: Scene): string {
  // What a machine check found in a merge was mended before the head moved.
  const notes = [...scene.ledger.findings.values()].filter(
    ({ state, raiser, source }) => state === 'note' && raiser !== 'prd' && source !== 'checks',
  );
  return listed(scene, 'Notes that remain', worstFirst(notes).map(findingLine));
}

export const signoffRows = (scene: Scene) =>
  listed(
    scene,
    'Sign-off',
    signoffsOf(scene).map(({ key, paths, by }) => {
      const names = by.map((login) => login.replace(/^@/, '')).join(' or ');
      return tick(passed(scene.ledger, key), `${text(names)} for ${code(paths.join(', '))}`);
    }),
  );
