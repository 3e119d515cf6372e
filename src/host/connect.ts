import { pino } from 'pino';
import { z } from 'zod';
import type { DiagnosisContext } from '../github/diagnose/context.ts';
import { unless } from '../github/errors.ts';
import { createProbot } from '../github/probot.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import type { RepositoryName } from './repository.ts';

const About = z.object({ name: z.string(), html_url: z.string() });

export async function connectAsApp(settings: AppSettings) {
  const probot = createProbot(settings, pino({ level: 'silent' }));
  const app = await probot.auth();
  const { data } = await app.request('GET /app').catch((error: Error) => {
    throw new Error(
      `${settings.apiUrl} did not accept App ${settings.appId}: ${error.message}\n` +
        'Check the network, the clock and the key. If the App was deleted, remove APP_ID and run `slipway setup`.',
    );
  });
  return { probot, app, about: About.parse(data) };
}

export async function connectTo(repository: RepositoryName, settings: AppSettings) {
  const { probot, app, about } = await connectAsApp(settings);
  const name = `${repository.owner}/${repository.repo}`;
  const installation = await unless([404], app.request('GET /repos/{owner}/{repo}/installation', { ...repository }));
  if (!installation) throw new Error(`The App is not installed on ${name}. Open ${about.html_url}/installations/new`);

  const { id, permissions } = installation.data;
  const route = 'POST /app/installations/{installation_id}/access_tokens';
  const { token } = (await app.request(route, { installation_id: id, repositories: [repository.repo] })).data;
  const octokit = await probot.auth(id);
  const { clone_url } = (await octokit.request('GET /repos/{owner}/{repo}', { ...repository })).data;
  const context: DiagnosisContext = { octokit, repository, appId: settings.appId, permissions };
  return { context, remote: { url: clone_url, token }, about };
}
