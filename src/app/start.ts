import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { destination, pino } from 'pino';
import { createNodeMiddleware } from 'probot';
import { createProbot } from '../github/probot.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import { VERSION } from '../schema/version.ts';
import { Fleet } from './fleet.ts';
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
  const fleet = new Fleet(probot, settings, log);
  const webhooks = await createNodeMiddleware((app) => listenToWebhooks(app, fleet), { probot });

  const server = createServer((request, response) => {
    const notFound = () => void response.writeHead(404).end();
    if (request.url === '/health') reportHealth(fleet, response);
    else if (settings.webhookSecret) void webhooks(request, response, notFound);
    else notFound();
  });
  await once(server.listen(settings.port, settings.host), 'listening');
  await fleet.refresh();

  return {
    url: `http://${settings.host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await fleet.stop();
    },
  };
}

/** The endpoint may be public, so it counts repositories and names none. The log has the causes. */
function reportHealth(fleet: Fleet, response: ServerResponse): void {
  const loops = [...fleet.loops.values()].map(({ health }) => health);
  const failing = loops.filter((health) => health.failing).length;
  const ok = !fleet.failing && failing === 0;
  const caughtUp = loops.filter(({ lastPassAt }) => lastPassAt).length;
  response.writeHead(ok ? 200 : 503, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ ok, version: VERSION, repositories: loops.length, caughtUp, failing }));
}
