import { pino } from 'pino';
import { z } from 'zod';
import { unless } from '../github/errors.ts';
import { GitHub } from '../github/github.ts';
import { createProbot } from '../github/probot.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import type { RepositoryName } from './repository.ts';

const About = z.object({ name: z.string(), html_url: z.string() });

export async function connectAsApp(settings: AppSettings) {
  const github = new GitHub(createProbot(settings, pino({ level: 'silent' })), settings.timeScale);
  const data = await github.app.request('GET /app', {}).catch((error: Error) => {
    throw new Error(
      `${settings.apiUrl} did not accept App ${settings.appId}: ${error.message}\n` +
        'Check the network, the clock and the key. If the App was deleted, remove APP_ID and run `slipway setup`.',
    );
  });
  return { github, about: About.parse(data) };
}

export async function connectTo(repository: RepositoryName, settings: AppSettings) {
  const { github, about } = await connectAsApp(settings);
  const name = `${repository.owner}/${repository.repo}`;
  const context = await unless([404], github.diagnosisContext(repository));
  if (!context) throw new Error(`The App is not installed on ${name}. Open ${about.html_url}/installations/new`);

  const { clone_url } = await context.api.request('GET /repos/{owner}/{repo}', {});
  return { context, remote: { url: clone_url, token: await context.token.get() }, about };
}
