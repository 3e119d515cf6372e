import { stat } from 'node:fs/promises';
import semver from 'semver';
import { git } from '../git/git.ts';
import { diagnoseRepository } from '../github/diagnose.ts';
import { unless } from '../github/errors.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import { examine, fail, ok, warn, type Diagnosis, type DiagnosisOutcome } from '../schema/diagnosis.ts';
import { connectAsApp } from './connect.ts';
import { checkPower } from './power.ts';
import { probeRefs } from './probe-refs.ts';
import type { RepositoryName } from './repository.ts';

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = '2.38.0';

/** The App's host, and the repository as the App sees it. */
export async function diagnoseApp(settings: AppSettings, repository: RepositoryName): Promise<Diagnosis[]> {
  const host = [await examine('git', checkGit), await examine('App key', () => checkKey(settings.keyPath))];
  if (process.platform === 'darwin') host.push(await examine('Sleep', checkPower));
  const connection = await connectTo(repository, settings).catch((error: Error) => error);
  if (connection instanceof Error) return [...host, obstacle('App', connection)];

  const { context, remote, about } = connection;
  return [
    ...host,
    { name: 'App', ...ok(`${about.name} is installed on ${repository.owner}/${repository.repo}.`) },
    ...(await diagnoseRepository(context)),
    ...(await probeRefs(context, remote)),
  ];
}

async function connectTo(repository: RepositoryName, settings: AppSettings) {
  const { github, about } = await connectAsApp(settings);
  const name = `${repository.owner}/${repository.repo}`;
  const context = await unless([404], github.diagnosisContext(repository));
  if (!context) throw new Error(`The App is not installed on ${name}. Open ${about.html_url}/installations/new`);

  const { clone_url } = await context.api.request('GET /repos/{owner}/{repo}', {});
  // Git gets a token for this repository alone.
  const only = { installation_id: context.installationId, repositories: [repository.repo] };
  const { token } = await github.app.request('POST /app/installations/{installation_id}/access_tokens', only);
  return { context, remote: { url: clone_url, token }, about };
}

/** An error whose message is its own fix, and which keeps later checks from running. */
export const obstacle = (name: string, { message }: Error): Diagnosis => ({
  name,
  ...fail('The repository could not be checked.', message),
});

async function checkGit(): Promise<DiagnosisOutcome> {
  const version = (await git(['--version'], { cwd: '/' })).text();
  const recent = semver.gte(semver.coerce(version) ?? '0.0.0', OLDEST_GIT);
  return recent ? ok(version) : fail(`${version} is too old.`, `Install git ${OLDEST_GIT} or later.`);
}

async function checkKey(path: string | undefined): Promise<DiagnosisOutcome> {
  if (!path) {
    return warn(
      'It comes from the environment, so who can read it is unknown.',
      'Prefer PRIVATE_KEY_PATH on a runner host.',
    );
  }
  const shared = (await stat(path)).mode & 0o077;
  return shared
    ? fail(`Other accounts can read ${path}.`, `Run \`chmod 600 ${path}\`.`)
    : ok('Only its owner can read it.');
}
