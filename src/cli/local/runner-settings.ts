import { join, resolve } from 'node:path';
import type { Variables } from '../../host/home.ts';
import { enginesInUse, type Config } from '../../schema/config.ts';
import { ENGINE_SECRETS, ENGINES, secretChoices } from '../../schema/engine.ts';

/** What a runner sets for each job, and Slipway's own settings. */
const NOT_INHERITED = /^(INPUT_|ACTIONS_|GITHUB_|RUNNER_|SLIPWAY_|PRIVATE_KEY|WEBHOOK_SECRET$)/;

/**
 * Makes a person's account the runner, with its toolchains, registries and model credentials.
 * As on any runner, the Action then shows agents and commands only what the sandbox allows.
 */
export function runnerSettings(env: Variables, config: Config, stateDir: string) {
  const secretNames = [...ENGINE_SECRETS, ...config.sandbox.env];
  const variables = Object.entries(env).flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  const inherited = variables.filter(([name]) => !secretNames.includes(name) && !NOT_INHERITED.test(name));
  const direct = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1', 'github.localhost'].filter(Boolean).join(',');
  return {
    secrets: Object.fromEntries(variables.filter(([name]) => secretNames.includes(name))),
    runnerEnv: {
      ...Object.fromEntries(inherited),
      NO_PROXY: direct,
      no_proxy: direct,
      XDG_CACHE_HOME: join(stateDir, 'runner-cache'),
      // It holds tokens and keys, so the sandbox hides it.
      SLIPWAY_STATE_DIR: resolve(stateDir),
    },
  };
}

/** A job would only hold at its first order, and a credential cannot be added while it runs. */
export function requireCredentials(env: Variables, config: Config): void {
  const id = enginesInUse(config).find((id) => !ENGINES[id].secrets.some((name) => env[name]));
  if (id)
    throw new Error(`The ${id} engine needs ${secretChoices(id)} in the environment. \`slipway demo\` needs no key.`);
}
