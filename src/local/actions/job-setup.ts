import { appendFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newSecret } from '../registration.ts';
import { fullNameOf, logFileOf, type Site } from '../site.ts';
import type { Job } from '../state/records.ts';

export interface JobSettings {
  /** Actions secrets. */
  secrets?: Record<string, string>;
  /** The runner's own environment. It may set HOME. */
  runnerEnv?: Record<string, string>;
}

/** Secrets that the workflow passes as inputs. It passes any other as a variable. */
const SECRET_INPUTS = ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN', 'OPENAI_API_KEY'];

export function credentialsFor(job: Job) {
  const claims = [{ alg: 'none' }, { scp: `Actions.Results:${job.runId}:${job.id}` }];
  const encoded = claims.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
  return { token: newSecret('ghs_'), runtimeToken: [...encoded, newSecret()].join('.') };
}
export type Credentials = ReturnType<typeof credentialsFor>;

/** Makes the job's folders and returns everything that it may see of the world. */
export function environmentFor(site: Site, job: Job, slot: number, credentials: Credentials, settings: JobSettings) {
  const run = site.db.runs.get(job.runId);
  const repo = site.db.repos.get(job.repoId);
  const home = join(site.stateDir, 'runner', 'home');
  const work = join(site.stateDir, 'runner', String(slot));
  const workspace = join(work, repo.name, repo.name);
  for (const folder of [home, workspace]) mkdirSync(folder, { recursive: true });
  const temp = mkdtempSync(join(work, '_temp'));
  const summary = join(site.stateDir, 'logs', `${job.id}.md`);
  writeFileSync(summary, '');

  const secrets = Object.entries(settings.secrets ?? {}).map(
    ([name, value]) => [SECRET_INPUTS.includes(name) ? `INPUT_${name.replaceAll('_', '-')}` : name, value] as const,
  );
  return {
    PATH: process.env.PATH ?? '',
    HOME: home,
    ...settings.runnerEnv,
    ...Object.fromEntries(secrets),
    INPUT_ORDER: run.inputs.order,
    INPUT_HASH: run.inputs.hash,
    'INPUT_GITHUB-TOKEN': credentials.token,
    GITHUB_API_URL: site.url,
    // The artifact client takes any other host for GitHub Enterprise Server, and refuses it.
    GITHUB_SERVER_URL: site.url.replace('127.0.0.1', 'github.localhost'),
    GITHUB_REPOSITORY: fullNameOf(repo),
    GITHUB_REPOSITORY_ID: String(repo.id),
    GITHUB_RUN_ID: String(run.id),
    GITHUB_RUN_ATTEMPT: String(job.attempt),
    GITHUB_WORKSPACE: workspace,
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: temp,
    ACTIONS_RESULTS_URL: site.url,
    ACTIONS_RUNTIME_TOKEN: credentials.runtimeToken,
  };
}

/** Writes the job's log as GitHub keeps it: each line dated, and secrets masked. */
export function logFor(site: Site, job: Job, secrets: string[]) {
  const masks = secrets.filter(Boolean);
  const file = logFileOf(site, job.id);
  writeFileSync(file, '');
  return (line: string) => {
    const mask = /^\s*::add-mask::(.+)/.exec(line)?.[1];
    if (mask) masks.push(mask);
    const masked = masks.reduce((text, secret) => text.replaceAll(secret, '***'), line);
    appendFileSync(file, `${new Date().toISOString()} ${masked}\n`);
  };
}
