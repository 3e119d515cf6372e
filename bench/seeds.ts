import { join } from 'node:path';
import { stringify } from 'yaml';
import { Mirror } from '../src/git/mirror.ts';
import { Journal } from '../src/journal/journal.ts';
import { progressOf } from '../src/pipeline/steps/progress.ts';
import { JOURNAL_REF } from '../src/schema/names.ts';
import { statusFile } from '../src/views/status.ts';
import { planOf, sprint as simulatedSprint, World } from '../tests/simulation/world.ts';
import { sprint } from '../tests/support/projects.ts';
import { times } from './figures.ts';

/** Above any issue that a measure opens. */
const FIRST_FINISHED = 10_000;

/** Files of about 1 KB, all different, fifty to a folder. */
export const manyFiles = (count) =>
  Object.fromEntries(
    times(count, (file) => [
      `lib/part-${Math.ceil(file / 50)}/module-${file}.js`,
      times(25, (line) => `export const value${line} = ${Math.sin(file * 25 + line)};\n`).join(''),
    ]),
  );

/** A repository with this file can start a job at the plan gate, without an agent. */
export const CONTRACT = { 'contract.yaml': stringify(sprint(1, 'src/greet.js')) };
export const FROM_CONTRACT = { labels: [], body: '/slipway build contract.yaml' };

/** Adds shipped jobs to a repository's journal. Each is the simulator's three-sprint job. */
export async function addFinishedJobs(rig, repo, count) {
  const world = new World();
  const job = world.start({ plan: planOf(...times(3, (number) => simulatedSprint(number))) });
  await world.ship(job);
  const status = statusFile({ ...job, progress: progressOf(job), repoUrl: '' });
  const entries = times(count, (number) => {
    const issue = FIRST_FINISHED + number;
    return { issue, facts: job.unsaved, open: false, status: { ...status, issue } };
  });
  await append(rig, repo, entries);
}

/** Adds the facts that commands leave behind to an open job. */
export function lengthenJournal(rig, { repo, issue }, count) {
  const at = new Date().toISOString();
  const facts = times(count, (number) => ({ type: 'heard', at, source: `button:${number}` }));
  return append(rig, repo, [{ issue, facts, open: true }]);
}

/** Signs with the App's key, so the App must be stopped. */
async function append(rig, repo, entries) {
  const { id } = await rig.api(`GET /repos/${repo.fullName}`);
  const remote = { url: `${rig.github.serverUrl}/${repo.fullName}.git`, token: rig.github.tokens.owner };
  const mirror = await Mirror.open(join(rig.root, 'seeding', String(id)));
  const journal = new Journal(mirror, id, rig.appSettings().journalKeys);
  journal.moveTo((await mirror.fetch(remote, [JOURNAL_REF])).get(JOURNAL_REF));
  const outcome = await mirror.push(remote, [{ ref: JOURNAL_REF, to: await journal.stage(entries) }]);
  mirror.objects.release();
  if (!outcome.ok) throw new Error(`Could not seed the journal: ${JSON.stringify(outcome)}`);
}
