import { pino } from 'pino';
import { z } from 'zod';
import { GitHub } from '../github/github.ts';
import { createProbot } from '../github/probot.ts';
import type { AppSettings } from '../schema/app-settings.ts';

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
