import { existsSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { actionArchive } from '../host/action-archive.ts';
import { diagnoseApp, obstacle } from '../host/diagnose.ts';
import { repositoryFrom } from '../host/repository.ts';
import { readSettings } from '../host/settings.ts';
import { oneLine } from '../host/terminal.ts';
import { findBrowser } from '../runner/browser/find.ts';
import { Launcher } from '../runner/processes/launcher.ts';
import { proveProcessesHidden } from '../runner/sandbox/canary.ts';
import { Sandbox } from '../runner/sandbox/sandbox.ts';
import { Cache } from '../runner/workspace/cache.ts';
import { ok, warn, type Diagnosis } from '../schema/diagnosis.ts';
import { diagnoseThisMachine } from './doctor-runner.ts';

export async function doctor({ repo, json, runner }: { repo?: string; json?: boolean; runner?: boolean }) {
  const diagnoses = runner ? await diagnoseThisMachine() : await diagnoseSetUp(repo);
  const healthy = diagnoses.every(({ status }) => status !== 'fail');
  if (!healthy) process.exitCode = 1;
  if (json) return console.log(JSON.stringify(diagnoses));

  const next = healthy
    ? "comment `/slipway doctor` on an issue to check the runner's model key, sandbox and browser. Then open a Concept issue."
    : `make the fixes above, and run \`slipway doctor${runner ? ' --runner' : ''}\` again.`;
  console.log(`${table(diagnoses)}\n\nNext: ${next}`);
}

async function diagnoseSetUp(repo: string | undefined): Promise<Diagnosis[]> {
  const repository = await repositoryFrom(repo);
  const diagnoses = await readSettings().then(
    (settings) => diagnoseApp(settings, repository),
    (error: Error) => [obstacle('Settings', error)],
  );
  return [...diagnoses, await tryTheSandbox(), lookForBrowser(), lookForAction()];
}

// These three only warn, since the runner may be another machine.
async function tryTheSandbox(): Promise<Diagnosis> {
  const name = 'Sandbox on this machine';
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'slipway-doctor-')));
  const env = { PATH: process.env.PATH, HOME: scratch };
  const sandbox = await Sandbox.open({ enabled: true, network: [], env: [] }, env, new Cache(env));
  try {
    const launcher = new Launcher({ workspace: scratch, home: scratch, tmp: scratch, readable: [] }, sandbox);
    await launcher.proveSandbox();
    await proveProcessesHidden(launcher);
    return { name, ...ok('It starts, and hides other processes.') };
  } catch (error) {
    return { name, ...warn('Agents could not run here.', error instanceof Error ? error.message : sandbox.remedy) };
  } finally {
    await sandbox.close();
    await rm(scratch, { recursive: true });
  }
}

function lookForBrowser(): Diagnosis {
  const found = findBrowser();
  const outcome = found ? ok(found) : warn('None was found.', 'If agents run here, run `slipway runner`.');
  return { name: 'Browser on this machine', ...outcome };
}

function lookForAction(): Diagnosis {
  const archive = actionArchive(process.env);
  const fix = 'If agents run here, and the workflow pins no Action, run `slipway runner --action-only`.';
  return {
    name: 'Action on this machine',
    ...(existsSync(archive) ? ok(archive) : warn(`${archive} is missing.`, fix)),
  };
}

function table(diagnoses: Diagnosis[]): string {
  const width = Math.max(...diagnoses.map(({ name }) => name.length));
  const row = (status: string, name: string, text: string) =>
    `${status.padEnd(4)}  ${name.padEnd(width)}  ${oneLine(text)}`;
  return diagnoses
    .flatMap(({ status, name, detail, fix }) => [
      row(status, name, detail),
      ...(fix ? [row('', '', `Fix: ${fix}`)] : []),
    ])
    .join('\n');
}
