import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import semver from 'semver';
import type { Engine } from '../schema/config.ts';
import { JOB_HOOK } from '../schema/installed.ts';
import type { Order } from '../schema/order.ts';
import type { Diagnosis } from '../schema/result.ts';
import { CLAUDE_CODE_VERSION, CODEX_VERSION, VERSION } from '../schema/version.ts';
import { findBrowser } from './browser/find.ts';
import { locate } from './engines/command.ts';
import { askTool } from './processes/tool.ts';
import { requireProcessesHidden } from './sandbox/canary.ts';
import type { RunContext } from './start/run-context.ts';
import type { OrderDirs } from './workspace/order-dirs.ts';

const OLDEST_GIT = '2.30.0';
const INSTALL = 'Run `slipway runner` on the runner.';

const AGENTS = {
  claude: {
    name: 'Claude Code',
    pinned: CLAUDE_CODE_VERSION,
    secrets: 'ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN',
    isSet: ({ credentials }: RunContext) => Boolean(credentials.anthropicKey ?? credentials.claudeToken),
  },
  codex: {
    name: 'Codex',
    pinned: CODEX_VERSION,
    secrets: 'OPENAI_API_KEY',
    isSet: ({ credentials }: RunContext) => Boolean(credentials.openaiKey),
  },
};

const ok = (name: string, detail: string): Diagnosis => ({ name, status: 'ok', detail });
const warn = (name: string, detail: string, fix: string): Diagnosis => ({ name, status: 'warn', detail, fix });
const fail = (name: string, detail: string, fix: string): Diagnosis => ({ name, status: 'fail', detail, fix });

/** Inspects the runner as an order finds it. Calls no model. */
export async function diagnose(order: Order, dirs: OrderDirs): Promise<Diagnosis[]> {
  const { engines = [], keyPath } = order.doctor ?? {};
  const agents = await Promise.all(engines.map((engine) => agent(engine, dirs)));
  const confinement = await sandbox(order, dirs);
  return [
    ok('Action version', VERSION),
    ...agents.flat(),
    confinement,
    ...(confinement.status === 'ok' ? [await otherProcesses(order, dirs)] : []),
    // Only GitHub's own runner says what kind it is.
    ...(dirs.job.env.RUNNER_ENVIRONMENT === 'self-hosted' ? [otherWorkflows(dirs.job)] : []),
    browser(),
    await gitVersion(dirs),
    ...(keyPath ? [await appKey(keyPath)] : []),
  ];
}

async function agent(engine: Engine, dirs: OrderDirs) {
  if (typeof engine !== 'string') {
    const [program = ''] = engine.command;
    const found = locate(program, dirs.job.env.PATH);
    return [
      found
        ? ok('Agent program', found)
        : fail('Agent program', `${program} was not found.`, 'Install it, or correct `engine.command`.'),
    ];
  }
  const { name, pinned, secrets, isSet } = AGENTS[engine];
  const credential = isSet(dirs.job)
    ? ok(`${name} credential`, 'It is set.')
    : fail(`${name} credential`, 'None is set.', `Add the Actions secret ${secrets} to the repository.`);
  const version = await versionOf(engine, dirs);
  if (!version) return [credential, fail(name, `${engine} is not on the runner's PATH.`, INSTALL)];
  return [
    credential,
    version === pinned ? ok(name, version) : warn(name, `${version}, but Slipway is tested with ${pinned}.`, INSTALL),
  ];
}

async function sandbox(order: Order, dirs: OrderDirs) {
  if (!order.sandbox.enabled) {
    return warn(
      'Sandbox',
      "It is off: agents can read and change the runner's files.",
      'Remove `sandbox.enabled: false` from the configuration.',
    );
  }
  try {
    const launcher = await dirs.launcher('doctor', order);
    await launcher.proveSandbox();
    const { code } = await launcher.run({ argv: ['cat', `${dirs.root}/git/HEAD`] });
    if (code === 0) return fail('Sandbox', "A command could read the Action's own files.", launcher.sandbox.remedy);
    return ok('Sandbox', "It starts, and hides the Action's own files.");
  } catch (error) {
    return fail('Sandbox', 'It does not start.', error instanceof Error ? error.message : String(error));
  }
}

async function otherProcesses(order: Order, dirs: OrderDirs) {
  const name = 'Other processes';
  return requireProcessesHidden(await dirs.launcher('doctor', order), dirs.cache, { afresh: true }).then(
    () => ok(name, 'A sandboxed command cannot read their arguments or environment.'),
    (error: Error) => fail(name, 'The sandbox was not shown to hide them, so this runner refuses work.', error.message),
  );
}

const otherWorkflows = ({ env }: RunContext) =>
  env[JOB_HOOK.variable] === JOB_HOOK.path && existsSync(JOB_HOOK.path)
    ? ok('Other workflows', 'This runner refuses them.')
    : warn('Other workflows', "This runner takes any job that asks for it, a fork's included.", INSTALL);

function browser() {
  const found = findBrowser();
  return found
    ? ok('Browser', found)
    : warn('Browser', 'None was found, so pages cannot be judged.', 'Install Chrome or Chromium on the runner.');
}

async function gitVersion(dirs: OrderDirs) {
  const version = (await versionOf('git', dirs)) ?? '0.0.0';
  return semver.gte(version, OLDEST_GIT)
    ? ok('Runner git', version)
    : fail('Runner git', `${version} is too old.`, `Install git ${OLDEST_GIT} or later.`);
}

const appKey = (path: string) =>
  access(path, constants.R_OK).then(
    () =>
      fail('App key', `The runner's account can read ${path}.`, 'Run the App and the runner under different accounts.'),
    () => ok('App key', "The runner's account cannot read it."),
  );

async function versionOf(program: string, { job, tmp }: OrderDirs) {
  const env = { PATH: job.env.PATH, HOME: tmp };
  return semver.coerce(await askTool(program, ['--version'], { cwd: tmp, env }))?.version;
}
