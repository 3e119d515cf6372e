import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENGINE_SECRETS, inputFor } from '../../schema/engine.ts';
import { newSecret } from '../registration.ts';
import type { Job } from '../state/records.ts';
import { fullNameOf, type StandInState } from '../state/state.ts';

export interface JobSettings {
  /** Actions secrets. */
  secrets?: Record<string, string>;
  /** The runner's own environment. It may set HOME. */
  runnerEnv?: Record<string, string>;
}

export function credentialsFor(job: Job) {
  const claims = [{ alg: 'none' }, { scp: `Actions.Results:${job.runId}:${job.id}` }];
  const encoded = claims.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
  return { token: newSecret('ghs_'), runtimeToken: [...encoded, newSecret()].join('.') };
}
export type Credentials = ReturnType<typeof credentialsFor>;

/** Makes the job's folders and returns everything that it may see of the world. */
export function environmentFor(
  standIn: StandInState,
  job: Job,
  slot: number,
  credentials: Credentials,
  settings: JobSettings,
) {
  const run = standIn.db.runs.get(job.runId);
  const repo = standIn.db.repos.get(job.repoId);
  const home = join(standIn.stateDir, 'runner', 'home');
  const work = join(standIn.stateDir, 'runner', String(slot));
  const workspace = join(work, repo.name, repo.name);
  for (const folder of [home, workspace]) mkdirSync(folder, { recursive: true });
  const temp = mkdtempSync(join(work, '_temp'));
  const summary = join(temp, 'step-summary');
  writeFileSync(summary, '');

  // The workflow passes the engines' secrets as inputs, and any other as a variable.
  const secrets = Object.entries(settings.secrets ?? {}).map(
    ([name, value]) => [ENGINE_SECRETS.includes(name) ? `INPUT_${inputFor(name).toUpperCase()}` : name, value] as const,
  );
  return {
    PATH: process.env.PATH ?? '',
    HOME: home,
    ...settings.runnerEnv,
    ...Object.fromEntries(secrets),
    INPUT_ORDER: run.inputs.order,
    INPUT_HASH: run.inputs.hash,
    'INPUT_GITHUB-TOKEN': credentials.token,
    GITHUB_API_URL: standIn.url,
    // The artifact client takes any other host for GitHub Enterprise Server, and refuses it.
    GITHUB_SERVER_URL: standIn.url.replace('127.0.0.1', 'github.localhost'),
    GITHUB_REPOSITORY: fullNameOf(repo),
    GITHUB_REPOSITORY_ID: String(repo.id),
    GITHUB_RUN_ID: String(run.id),
    GITHUB_RUN_ATTEMPT: String(job.attempt),
    GITHUB_WORKSPACE: workspace,
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: temp,
    ACTIONS_RESULTS_URL: standIn.url,
    ACTIONS_RUNTIME_TOKEN: credentials.runtimeToken,
  };
}
