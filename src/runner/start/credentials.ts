// The system keeps the environment that a process started with, and shows it to the account's other processes.
// Deleting a variable does not change that copy. Only replacing the program does.
import { randomUUID } from 'node:crypto';
import { closeSync, ftruncateSync, openSync, readFileSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ENGINE_SECRETS } from '../../schema/engine.ts';

const VENDORS = ENGINE_SECRETS.map((secret) => secret.split('_')[0]);
/** The Action's inputs, the runner's own tokens, and the names under which programs look for the same things. */
const CREDENTIAL = new RegExp(`^(INPUT|ACTIONS|GITHUB|GH|${VENDORS.join('|')})_(.*[-_])?(KEY|TOKEN)$`, 'i');
/** Anything shorter may turn up in another variable by chance. */
const RECOGNISED_FROM = 8;
/** `@actions/github` reads these, and a placeholder for a key may be part of one. */
const CONTEXT = ['GITHUB_REPOSITORY', 'GITHUB_SERVER_URL'];
const HANDED_OVER = '--environment-on-stdin';
const STDIN = 0;

/** Node has this from 22.15 on. A runner starts the Action with Node 24, but `slipway local` uses its own. */
const { execve } = process as { execve?: (file: string, args: string[], env: NodeJS.ProcessEnv) => never };

/** Leaves out each credential, and any variable that repeats one. */
export function withoutCredentials(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const variables = Object.entries(env).map(([name, value = '']) => ({ name, value }));
  const secrets = variables.filter(({ name, value }) => CREDENTIAL.test(name) && value.length >= RECOGNISED_FROM);
  const kept = variables.filter(
    ({ name, value }) =>
      !CREDENTIAL.test(name) && (CONTEXT.includes(name) || !secrets.some((secret) => value.includes(secret.value))),
  );
  return Object.fromEntries(kept.map(({ name, value }) => [name, value]));
}

/** Replaces this process with a script that calls `takeEnvironment`. Returns only if this Node cannot. */
export function restartWithoutCredentials(script: string) {
  if (!execve) return;
  const path = join(process.env.RUNNER_TEMP || tmpdir(), randomUUID());
  // Only the standard three descriptors outlast execve, and a new file gets the lowest that is free.
  closeSync(STDIN);
  const descriptor = openSync(path, 'wx+', 0o600);
  // The file has no name by the time that it holds anything.
  unlinkSync(path);
  if (descriptor !== STDIN) throw new Error('The Action could not take its credentials out of its environment.');
  writeSync(STDIN, JSON.stringify(process.env), 0);
  execve(
    process.execPath,
    [process.execPath, ...process.execArgv, script, HANDED_OVER],
    withoutCredentials(process.env),
  );
}

/** The whole environment that the runner gave. `process.env`, which children inherit, is left with no credential. */
export function takeEnvironment(parse: (json: unknown) => NodeJS.ProcessEnv) {
  if (process.argv.includes(HANDED_OVER)) {
    const text = readFileSync(STDIN, 'utf8');
    ftruncateSync(STDIN);
    return parse(JSON.parse(text));
  }
  const env = { ...process.env };
  const kept = withoutCredentials(env);
  for (const name of Object.keys(env)) if (!(name in kept)) delete process.env[name];
  return env;
}
