// What a person should know before approving. Each is a section, or nothing.
import { passed, type Ledger } from '../pipeline/ledger.ts';
import { signoffsOf } from '../pipeline/tasks/ship.ts';
import { isGreen } from '../schema/result.ts';
import { code, text } from './escape.ts';
import { findingLine, worstFirst } from './findings.ts';
import { room } from './links.ts';
import { bullets, dotted, section, tick } from './markdown.ts';
import { taskName } from './names.ts';
import type { Scene } from './scene.ts';

const BYTES = 2000;

const listed = (scene: Scene, title: string, items: string[]) =>
  section(title, bullets(room(scene, BYTES), [...new Set(items)]));

/** Each task's newest guards, and those of every candidate of it that landed. */
function standingGuards({ history, tasks }: Ledger) {
  const guards = history.filter(({ proof }) => proof === 'guards');
  return [...tasks].flatMap(([id, { landings, candidate }]) =>
    [...landings, ...(candidate ? [candidate] : [])].flatMap(({ commit, files }) => {
      const own = guards.filter(({ task }) => task === id);
      const found = own.findLast((each) => each.commit === commit) ?? own.at(-1);
      const among = (paths: string[] = []) => paths.filter((path) => files.includes(path));
      return found ? [{ task: id, outside: among(found.outside), editedTests: among(found.editedTests) }] : [];
    }),
  );
}

const filesBy = (scene: Scene, field: 'outside' | 'editedTests') =>
  standingGuards(scene.ledger).flatMap((guards) =>
    guards[field].map((file) => dotted(code(file), taskName(guards.task))),
  );

export const outsideContracts = (scene: Scene) =>
  listed(scene, 'Files outside the contracts', filesBy(scene, 'outside'));

export const editedTests = (scene: Scene) =>
  listed(scene, 'Existing tests that were edited', filesBy(scene, 'editedTests'));

export const changeableTests = (scene: Scene) =>
  listed(
    scene,
    'Tests that the plan allows to be rewritten or removed',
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
  const { survey, start } = scene.ledger;
  const red = survey?.code === start?.code ? (survey?.checks ?? []).filter((check) => !isGreen(check)) : [];
  const lines = red.map(({ run, status }) => `${code(run)} ${status === 'not-run' ? 'did not run' : 'fails'}`);
  return listed(scene, 'The starting commit is red, so the plan repairs it first', lines);
}

export const notesOf = ({ findings }: Ledger) =>
  worstFirst([...findings.values()].filter(({ state, raiser }) => state === 'note' && raiser !== 'prd'));

export const remainingNotes = (scene: Scene) =>
  listed(scene, 'Notes that remain', notesOf(scene.ledger).map(findingLine));

export const signoffRows = (scene: Scene) =>
  listed(
    scene,
    'Sign-off',
    signoffsOf(scene).map(({ key, paths, by }) => {
      const names = by.map((login) => login.replace(/^@/, '')).join(' or ');
      return tick(passed(scene.ledger, key), `${text(names)} for ${code(paths.join(', '))}`);
    }),
  );
