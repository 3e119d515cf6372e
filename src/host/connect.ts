import { ProbotOctokit } from 'probot';
import { z } from 'zod';
import { absentOn, type Patient } from '../github/diagnose/patient.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import type { RepositoryName } from './repository.ts';

const About = z.object({ name: z.string(), html_url: z.string() });

/** A person is waiting, and can run the command again: no pacing and no retries. */
const client = (baseUrl: string, options: object) =>
  new ProbotOctokit({ baseUrl, throttle: { enabled: false }, retry: { enabled: false }, ...options });

export async function connectAsApp({ appId, privateKey, apiUrl }: AppSettings) {
  const app = client(apiUrl, { auth: { appId, privateKey } });
  const { data } = await app.request('GET /app').catch((error: Error) => {
    throw new Error(
      `${apiUrl} did not accept App ${appId}: ${error.message}\n` +
        'Check the network, the clock and the key. If the App was deleted, remove APP_ID and run `slipway setup`.',
    );
  });
  return { app, about: About.parse(data) };
}

export async function connectTo(repository: RepositoryName, settings: AppSettings) {
  const { app, about } = await connectAsApp(settings);
  const name = `${repository.owner}/${repository.repo}`;
  const installation = await app
    .request('GET /repos/{owner}/{repo}/installation', { ...repository })
    .catch(absentOn(404));
  if (!installation) throw new Error(`The App is not installed on ${name}. Open ${about.html_url}/installations/new`);

  const { id, permissions } = installation.data;
  const route = 'POST /app/installations/{installation_id}/access_tokens';
  const { token } = (await app.request(route, { installation_id: id, repositories: [repository.repo] })).data;
  const octokit = client(settings.apiUrl, { auth: { token } });
  const { clone_url } = (await octokit.request('GET /repos/{owner}/{repo}', { ...repository })).data;
  const patient: Patient = { octokit, repository, appId: settings.appId, permissions };
  return { patient, remote: { url: clone_url, token }, about };
}
