import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { destination, pino } from 'pino';
import { createNodeMiddleware } from 'probot';
import { createProbot } from '../github/probot.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import { VERSION } from '../schema/version.ts';
import { RepoLoops } from './repo-loops.ts';
import { listenToWebhooks } from './webhooks.ts';

export interface App {
  url: string;
  stop(): Promise<void>;
}

export async function startApp(settings: AppSettings): Promise<App> {
  // An error object can carry its request, token and all, so only these fields of it are logged.
  const serializers = { err: ({ name, message, stack }: Error) => ({ name, message, stack }) };
  const log = pino({ level: settings.logLevel, base: undefined, serializers }, destination({ dest: 2, sync: true }));
  const probot = createProbot(settings, log);
  const repos = new RepoLoops(probot, settings, log);
  const webhooks = await createNodeMiddleware((app) => listenToWebhooks(app, repos), { probot });

  const server = createServer((request, response) => {
    const notFound = () => void response.writeHead(404).end();
    if (request.url === '/health') reportHealth(repos, response);
    else if (settings.webhookSecret) void webhooks(request, response, notFound);
    else notFound();
  });
  await once(server.listen(settings.port, settings.host), 'listening');
  await repos.refresh();

  return {
    url: `http://${settings.host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await repos.stop();
    },
  };
}

/** The endpoint may be public, so it counts repositories and names none. The log has the causes. */
function reportHealth(repos: RepoLoops, response: ServerResponse): void {
  const loops = [...repos.loops.values()].map(({ health }) => health);
  const failing = loops.filter((health) => health.failing).length;
  const ok = !repos.failing && failing === 0;
  const caughtUp = loops.filter(({ lastPassAt }) => lastPassAt).length;
  response.writeHead(ok ? 200 : 503, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ ok, version: VERSION, repositories: loops.length, caughtUp, failing }));
}
