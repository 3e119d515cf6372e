import { EventEmitter, once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { artifactService } from './actions/artifact-service.ts';
import { downloads } from './actions/downloads.ts';
import type { JobSettings } from './actions/job-setup.ts';
import type { Execute } from './actions/process.ts';
import { startRunner } from './actions/runner.ts';
import { restApi } from './api/rest.ts';
import type { Routes } from './api/route.ts';
import { NO_FAULTS, type Faults } from './faults.ts';
import { host, recover } from './git/hosting.ts';
import { lfs } from './git/lfs.ts';
import { smartHttp } from './git/smart-http.ts';
import { register, renew } from './registration.ts';
import { ROUTES } from './routes/all.ts';
import { openDatabase } from './state/database.ts';
import { findRepo, fullNameOf, gitDirOf, OWNER, type StandInState } from './state/state.ts';
import { isLoopback, Webhooks } from './webhooks.ts';

interface StandInOptions extends JobSettings {
  stateDir: string;
  slots: number;
  execute: Execute;
  /** Multiplies the windows of rate limits. */
  timeScale: number;
  faults?: Faults;
  /** Routes of the API, and pages outside it, that only tests need. */
  extraRoutes?: Routes;
  extraPages?: (standIn: StandInState) => Hono;
}

/** The part of GitHub that Slipway and its users touch, on loopback and over real git. */
export async function startStandIn(options: StandInOptions) {
  const stateDir = resolve(options.stateDir);
  for (const folder of ['repos', 'logs', 'artifacts'])
    await mkdir(join(stateDir, folder), { recursive: true, mode: 0o700 });
  const db = openDatabase(join(stateDir, 'state.jsonl'));
  const [saved] = db.registrations.all();
  // The port that this state folder had before, so that its addresses still hold.
  const server = await listen(saved?.port ?? 0, stateDir);
  const { port } = server.address() as AddressInfo;
  const registration = saved ? await renew(db, saved, port) : await register(db, port);

  const webhooks = new Webhooks();
  const standIn: StandInState = {
    url: `http://127.0.0.1:${port}`,
    stateDir,
    db,
    registration,
    faults: options.faults ?? NO_FAULTS,
    timeScale: options.timeScale,
    events: new EventEmitter(),
    announce: (...event) => webhooks.send(standIn, ...event),
  };
  const runner = startRunner(standIn, options);

  const app = (options.extraPages?.(standIn) ?? new Hono())
    .route('/', artifactService(standIn, runner))
    .route('/', downloads(standIn))
    .route('/', smartHttp(standIn, runner))
    .route('/', lfs(standIn, runner))
    .route('/', restApi(standIn, runner, { ...ROUTES, ...options.extraRoutes }));
  const recovered = Promise.all(db.repos.all().map((repo) => recover(standIn, repo)));
  const inFlight = new Set<Promise<unknown>>();
  const handle = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => {
    const handled = Promise.allSettled([recovered]).then(() => handle(request, response));
    inFlight.add(handled);
    void handled.finally(() => inFlight.delete(handled));
  });
  await recovered;

  return {
    state: standIn,
    runner,

    async addRepository({ name, from }: { name: string; from: string }) {
      const repo = findRepo(standIn, `${OWNER}/${name}`) ?? (await host(standIn, name, from));
      const clone = `http://${OWNER}:${registration.tokens.owner}@127.0.0.1:${port}/${fullNameOf(repo)}.git`;
      return { repo: fullNameOf(repo), clone, gitDir: gitDirOf(standIn, repo) };
    },

    deliverTo(webhookUrl: string | undefined) {
      if (webhookUrl && !isLoopback(webhookUrl))
        throw new Error(`The stand-in delivers to loopback only, not ${webhookUrl}.`);
      db.registrations.update(registration, { webhookUrl });
    },

    async close() {
      await runner.close();
      server.close();
      server.closeAllConnections();
      await Promise.allSettled(inFlight);
      await webhooks.close();
    },
  };
}

async function listen(port: number, stateDir: string) {
  // Idle connections stay open, so that a client never reuses one at the moment it is closed.
  const server = createServer({ keepAliveTimeout: 0 }).listen(port, '127.0.0.1');
  await once(server, 'listening').catch((cause: unknown) => {
    throw new Error(
      `Cannot listen on port ${port}. Is another Slipway using ${stateDir}? Stop whatever has that port.`,
      { cause },
    );
  });
  return server;
}
