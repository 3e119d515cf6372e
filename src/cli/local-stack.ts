import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { startApp } from '../app/start.ts';
import { writePrivately, type Variables } from '../host/home.ts';
import { startStandIn, type StandIn } from '../local/stand-in.ts';
import type { AppSettings } from '../schema/app-settings.ts';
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
  logLevel: AppSettings['logLevel'];
  /** Other programs use it, so their CI gets as long as it would on GitHub. */
  isShared?: boolean;
}

/** The whole of Slipway on one machine: the stand-in for GitHub with its runners, and the App. */
export async function startLocalStack({ from, config, stateDir, env, logLevel, isShared }: LocalStackSettings) {
  const submodules = await localSubmodules(from);
  const { secrets, runnerEnv } = runnerSettings(env, config, stateDir);
  const standIn = await startStandIn({
    stateDir: join(stateDir, 'github'),
    actionBundle: packagePath('action', 'dist', 'index.mjs'),
    slots: config.runner.slots,
    timeScale: TIME_SCALE,
    secrets,
    runnerEnv: { ...runnerEnv, ...submodules.runnerEnv },
  });
  try {
    const hosted = await standIn.addRepository({ name: repositoryName(from), from });
    await submodules.copyTo(hosted.gitDir);
    const app = await startApp({
      ...(await appSettings(standIn, stateDir, logLevel)),
      patienceScale: isShared ? 1 : TIME_SCALE,
    });
    standIn.deliverTo(`${app.url}/api/github/webhooks`);
    return {
      ...hosted,
      standIn,
      config,
      /** The App stops first, so that it orders nothing in place of the runs that are then wound up. */
      async close() {
        standIn.deliverTo(undefined);
        await app.stop().finally(() => standIn.close());
      },
    };
  } catch (error) {
    await standIn.close();
    throw error;
  }
}
export type LocalStack = Awaited<ReturnType<typeof startLocalStack>>;

const repositoryName = (folder: string) =>
  basename(folder, '.git')
    .replace(/[^\w-]+/g, '-')
    .slice(0, 100) || 'repository';

async function appSettings(
  standIn: StandIn,
  stateDir: string,
  logLevel: AppSettings['logLevel'],
): Promise<AppSettings> {
  const { id, privateKey, webhookSecret } = standIn.app;
  const keyFile = join(stateDir, 'journal.key');
  if (!existsSync(keyFile)) await writePrivately(keyFile, randomBytes(32).toString('hex'));
  return {
    appId: id,
    privateKey,
    webhookSecret,
    journalKeys: [await readFile(keyFile, 'utf8')],
    apiUrl: standIn.apiUrl,
    cacheDir: join(stateDir, 'app-cache'),
    host: '127.0.0.1',
    port: 0,
    notifyUrls: [],
    logLevel,
    timeScale: TIME_SCALE,
  };
}
