import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { startApp } from '../app/start.ts';
import { writePrivately, type Variables } from '../host/home.ts';
import { nodeAction } from '../local/actions/process.ts';
import { startStandIn } from '../local/stand-in.ts';
import { APP } from '../local/state/state.ts';
import type { Config } from '../schema/config.ts';
import { packagePath } from '../schema/package.ts';
import { runnerSettings } from './local/runner-settings.ts';
import { localSubmodules } from './local/submodules.ts';

/** The stand-in answers at once, so nothing need wait as long as it would for GitHub. */
const TIME_SCALE = 0.05;

export interface LocalStackSettings {
  /** The repository to host a copy of. */
  from: string;
  config: Config;
  stateDir: string;
  /** The account that the runners belong to. */
  env: Variables;
  /** Other programs use it, so their CI gets as long as it would on GitHub, and the App logs what it does. */
  isShared?: boolean;
}

/** The whole of Slipway on one machine: the stand-in for GitHub with its runners, and the App. */
export async function startLocalStack({ from, config, stateDir, env, isShared }: LocalStackSettings) {
  const submodules = await localSubmodules(from);
  const { secrets, runnerEnv } = runnerSettings(env, config, stateDir);
  const server = await startStandIn({
    stateDir: join(stateDir, 'github'),
    execute: nodeAction(packagePath('action', 'dist', 'index.mjs')),
    slots: config.runner.slots,
    timeScale: TIME_SCALE,
    secrets,
    runnerEnv: { ...runnerEnv, ...submodules.runnerEnv },
  });
  try {
    const hosted = await server.addRepository({ name: repositoryName(from), from });
    await submodules.copyTo(hosted.gitDir);
    const { url, registration } = server.state;
    const app = await startApp({
      appId: APP.id,
      privateKey: registration.privateKey,
      webhookSecret: registration.webhookSecret,
      journalKeys: [await journalKey(join(stateDir, 'journal.key'))],
      apiUrl: url,
      cacheDir: join(stateDir, 'app-cache'),
      host: '127.0.0.1',
      port: 0,
      notifyUrls: [],
      withoutInit: true,
      logLevel: isShared ? 'info' : 'error',
      timeScale: TIME_SCALE,
      patienceScale: isShared ? 1 : TIME_SCALE,
    });
    server.deliverTo(`${app.url}/api/github/webhooks`);
    return {
      ...hosted,
      standIn: server.state,
      config,
      /** The App stops first, so that it orders nothing in place of the runs that are then wound up. */
      async close() {
        server.deliverTo(undefined);
        await app.stop().finally(() => server.close());
      },
    };
  } catch (error) {
    await server.close();
    throw error;
  }
}
export type LocalStack = Awaited<ReturnType<typeof startLocalStack>>;

const repositoryName = (folder: string) =>
  basename(folder, '.git')
    .replace(/[^\w-]+/g, '-')
    .slice(0, 100) || 'repository';

async function journalKey(file: string): Promise<string> {
  if (!existsSync(file)) await writePrivately(file, randomBytes(32).toString('hex'));
  return readFile(file, 'utf8');
}
