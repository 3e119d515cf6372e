import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { git } from '../../src/git/git.ts';
import { verify } from '../../src/journal/chain.ts';
import { Seal } from '../../src/journal/line.ts';
import { newApp } from '../../src/local/registration.ts';
import { openDatabase } from '../../src/local/state/database.ts';
import { fold } from '../../src/pipeline/fold/fold.ts';
import { Fact } from '../../src/schema/fact.ts';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { javascript } from '../support/projects.ts';
import { ScriptedAgents } from '../support/scripted-agents.ts';
import { Job } from '../support/stack/job.ts';
import { conclusionsOf, serveStateFolder } from '../support/state-folder.ts';

// Release 0.1.0's `slipway local` wrote these state folders, in one job of two sprints, and drew these conclusions from
// their journals: change neither. Caches and logs are left out, and the App's private key and the port are blank.

const CLI = fileURLToPath(new URL('../../dist/slipway.js', import.meta.url));
const fixture = (name) => readFileSync(new URL(`../fixtures/local-0.1.0/${name}`, import.meta.url));

/** An archive is Brotli-compressed JSON, which maps each path to its bytes as Latin-1. */
async function unpack(name, stateDir) {
  for (const [path, bytes] of Object.entries(JSON.parse(brotliDecompressSync(fixture(`${name}.br`))))) {
    mkdirSync(dirname(join(stateDir, path)), { recursive: true });
    writeFileSync(join(stateDir, path), bytes, { encoding: 'latin1', mode: 0o700 });
  }
  const { registrations, repos } = openDatabase(join(stateDir, 'github/state.jsonl'));
  const { privateKey } = await newApp({ default_permissions: {}, default_events: [] });
  registrations.update(registrations.all()[0], { privateKey });
  const [{ id }] = repos.all();
  return { id, gitDir: join(stateDir, `github/repos/${id}.git`) };
}

test.each([
  ['building', [2]],
  ['ship-gate', []],
])('a job that release 0.1.0 left at "%s" folds to the same conclusions, and ships', async (name, sprintsLeft) => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'upgrade-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const { id, gitDir } = await unpack(name, join(root, 'state'));

  const journal = await git(['show', `${JOURNAL_REF}:${journalPaths.facts(1)}`], { cwd: gitDir });
  const seal = new Seal([readFileSync(join(root, 'state/journal.key'), 'utf8')], id, 1);
  const { state, facts } = verify(journal.bytes.toString(), seal);
  expect(state).toBe('intact');
  expect(conclusionsOf(fold(1, Fact.array().parse(facts)))).toEqual(JSON.parse(fixture(`${name}.json`)));

  await git(['clone', '--quiet', gitDir, 'tally'], { cwd: root });
  const agents = await ScriptedAgents.start({ project: javascript });
  onTestFinished(() => agents.close());
  const { repo, stop } = await serveStateFolder(CLI, root, agents);
  onTestFinished(stop);
  await new Job(repo, 1).driveTo('shipped');

  expect(agents.turns('builder').map(({ sprint }) => sprint)).toEqual(sprintsLeft);
  expect(agents.turns('planner')).toEqual([]);
  expect(repo.files()).toEqual(expect.arrayContaining(['src/greet.js', 'src/part.js']));
  await expect.poll(() => repo.api('GET /releases'), { timeout: 60_000 }).toMatchObject([{ tag_name: 'v1.1.0' }]);
});
