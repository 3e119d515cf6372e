import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import semver from 'semver';
import type { Engine } from '../../schema/config.ts';
import { examine, fail, ok, warn, type Diagnosis } from '../../schema/diagnosis.ts';
import { ENGINES, secretChoices, type EngineId } from '../../schema/engine.ts';
import { JOB_HOOK } from '../../schema/installed.ts';
import type { Order } from '../../schema/order.ts';
import { VERSION } from '../../schema/version.ts';
import { locate } from '../engines/command.ts';
import { INSTALL } from '../engines/engine.ts';
import { askTool } from '../processes/tool.ts';
import type { OrderDirs } from '../workspace/order-dirs.ts';

const OLDEST_GIT = '2.30.0';

/** What is installed on the runner, and how it is set up. */
export async function examineInstallation(
  { engines, keyPath }: NonNullable<Order['doctor']>,
  dirs: OrderDirs,
): Promise<Diagnosis[]> {
  const { env } = dirs.runContext;
  return [
    { name: 'Action version', ...ok(VERSION) },
    ...(await Promise.all(engines.flatMap((engine) => examineEngine(engine, dirs)))),
    // Only GitHub's own runner says what kind it is.
    ...(env.RUNNER_ENVIRONMENT === 'self-hosted' ? [{ name: 'Other workflows', ...otherWorkflows(env) }] : []),
    await examine('Runner git', () => gitVersion(dirs)),
    ...(keyPath ? [await examine('App key', () => appKey(keyPath))] : []),
  ];
}

function examineEngine(engine: Engine, dirs: OrderDirs) {
  const { env, credentials } = dirs.runContext;
  if (typeof engine !== 'string') return [examine('Agent program', () => ownProgram(engine.command, env))];
  const { name, secrets } = ENGINES[engine];
  const credential = secrets.some((secret) => credentials[secret])
    ? ok('It is set.')
    : fail('None is set.', `Add the Actions secret ${secretChoices(engine)} to the repository.`);
  return [examine(`${name} credential`, () => credential), examine(name, () => engineVersion(engine, dirs))];
}

function ownProgram([program = '']: string[], env: NodeJS.ProcessEnv) {
  const found = locate(program, env.PATH);
  return found ? ok(found) : fail(`${program} was not found.`, 'Install it, or correct `engine.command`.');
}

async function engineVersion(id: EngineId, dirs: OrderDirs) {
  const { program, version: pinned } = ENGINES[id];
  const version = await versionOf(program, dirs);
  if (!version) return fail(`${program} is not on the runner's PATH.`, INSTALL);
  return version === pinned ? ok(version) : warn(`${version}, but Slipway is tested with ${pinned}.`, INSTALL);
}

const otherWorkflows = (env: NodeJS.ProcessEnv) =>
  env[JOB_HOOK.variable] === JOB_HOOK.path && existsSync(JOB_HOOK.path)
    ? ok('This runner refuses them.')
    : warn("This runner takes any job that asks for it, a fork's included.", INSTALL);

async function gitVersion(dirs: OrderDirs) {
  const version = (await versionOf('git', dirs)) ?? '0.0.0';
  return semver.gte(version, OLDEST_GIT)
    ? ok(version)
    : fail(`${version} is too old.`, `Install git ${OLDEST_GIT} or later.`);
}

const appKey = (path: string) =>
  access(path, constants.R_OK).then(
    () => fail(`The runner's account can read ${path}.`, 'Run the App and the runner under different accounts.'),
    () => ok("The runner's account cannot read it."),
  );

async function versionOf(program: string, dirs: OrderDirs) {
  const env = { PATH: dirs.runContext.env.PATH, HOME: dirs.tmp };
  return semver.coerce(await askTool(program, ['--version'], { cwd: dirs.tmp, env }))?.version;
}
