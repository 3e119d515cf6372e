import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ENGINES, type EngineId } from '../schema/engine.ts';
import { JOB_HOOK } from '../schema/installed.ts';
import { packagePath } from '../schema/package.ts';
import { installActionStep } from './action-archive.ts';
import { serviceSteps, stopStepsIfLacking } from './service.ts';
import type { Step } from './steps.ts';
import type { System } from './system.ts';

export interface RunnerHost {
  system: System;
  hostname: string;
  account: string;
  /** The repository or organisation that the runners serve. */
  url: URL;
  count: number;
  engines: EngineId[];
  actionArchive: string;
  tarball(): Promise<Uint8Array>;
  token(): Promise<string>;
}

/** Outside the account's home, which the sandbox hides. */
const AGENTS = '/opt/slipway';
const PATH = `${AGENTS}/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;

const homeOf = ({ system, account }: RunnerHost) => `${system === 'macOS' ? '/Users' : '/home'}/${account}`;
const asRunner = ({ account }: RunnerHost, ...words: string[]) =>
  ['sudo', '-H', '-u', account, 'env', `PATH=${PATH}`].concat(words);

export function runnerSteps(host: RunnerHost): Step[] {
  const instances = Array.from({ length: host.count }, (_, index) => instanceSteps(host, index + 1));
  return [
    ...accountSteps(host),
    ...toolSteps(host),
    installActionStep(host.actionArchive),
    installHookStep(),
    ...instances.flat(),
  ];
}

function accountSteps(host: RunnerHost): Step[] {
  const { system, account } = host;
  const home = homeOf(host);
  const create =
    system === 'macOS'
      ? ['sysadminctl', '-addUser', account, '-home', home]
      : ['useradd', '--system', '--home-dir', home, account];
  return [
    { title: `Create the account ${account}`, run: ['sudo', ...create], unless: ['id', account] },
    { title: 'Give it a private home', run: ['sudo', 'install', '-d', '-m', '700', '-o', account, home] },
  ];
}

function toolSteps(host: RunnerHost): Step[] {
  const [programs, install] =
    host.system === 'macOS'
      ? [['git', 'node', 'npm', 'rg'], 'brew install git node ripgrep']
      : [['git', 'node', 'npm', 'rg', 'bwrap', 'socat'], 'sudo apt install git npm ripgrep bubblewrap socat'];
  const agents = host.engines.map((id) => `${ENGINES[id].package}@${ENGINES[id].version}`);
  const npm = (verb: string, agent: string) => asRunner(host, 'npm', verb, '--global', '--prefix', AGENTS, agent);

  return [
    {
      title: `Check that it can run ${programs.join(', ')}`,
      run: asRunner(host, 'which', ...programs),
      fix: `Install what is missing for every account: \`${install}\`.`,
    },
    { title: `Create ${AGENTS}`, run: ['sudo', 'install', '-d', '-m', '755', '-o', host.account, AGENTS] },
    ...agents.map((agent) => ({ title: `Install ${agent}`, run: npm('install', agent), unless: npm('ls', agent) })),
  ];
}

// Renamed into place, since a job that started meanwhile would pass an empty script.
const WRITE = 'umask 022 && mkdir -p "${0%/*}" && cat >"$0.$$" && mv -f "$0.$$" "$0"';

/** As root, in a folder of root's, so that the runner's account can neither change nor replace it. */
export const installHookStep = (path = JOB_HOOK.path): Step => ({
  title: `Install ${path}, which refuses any job but Slipway's`,
  run: ['sudo', 'sh', '-c', WRITE, path],
  input: readFileSync(packagePath('templates/job-started.sh'), 'utf8'),
});

function instanceSteps(host: RunnerHost, number: number): Step[] {
  const { system, hostname, account, url } = host;
  const name = `slipway${url.pathname.replaceAll('/', '.')}.${number}`;
  const dir = `${homeOf(host)}/${name}`;
  const registered = asRunner(host, 'test', '-f', `${dir}/.runner`);
  // On standard input, so that the token is in no list of processes.
  const configure = 'cd "$0" && ACTIONS_RUNNER_INPUT_TOKEN=$(cat) exec ./config.sh --unattended --replace "$@"';
  const identity = ['--url', url.href, '--name', `${hostname.slice(0, 48)}-slipway-${number}`, '--labels', 'slipway'];
  // After a self-update, the folder is `bin.<version>`.
  const awaitIdle = asRunner(host, 'sh', '-c', 'while pgrep -f "^$0/bin[^/]*/Runner.Worker"; do sleep 2; done', dir);

  return [
    {
      title: `Unpack runner ${number}`,
      run: asRunner(host, 'sh', '-c', 'mkdir -p "$0" && tar -xzf - -C "$0"', dir),
      input: { name: "the newest release of GitHub's runner", fetch: () => host.tarball() },
      unless: registered,
    },
    {
      title: `Register runner ${number}`,
      run: asRunner(host, 'sh', '-c', configure, dir, ...identity),
      input: { name: 'the registration token', fetch: () => host.token() },
      unless: registered,
      fix: 'A registration token lasts an hour, so you may need a new one.',
    },
    // Restarted for nothing else, and never in the middle of paid work.
    ...stopStepsIfLacking(system, name, JOB_HOOK.variable, awaitIdle),
    ...serviceSteps(system, {
      name,
      account,
      command: [`${dir}/bin/runsvc.sh`],
      cwd: dir,
      env: {
        PATH,
        HOME: homeOf(host),
        ACTIONS_RUNNER_SVC: '1',
        SLIPWAY_ACTION_DIR: dirname(host.actionArchive),
        [JOB_HOOK.variable]: JOB_HOOK.path,
      },
      log: `${dir}/service.log`,
      restart: false,
    }),
  ];
}
