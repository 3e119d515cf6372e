import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { ENGINES, type EngineId } from '../schema/engine.ts';
import { JOB_HOOK } from '../schema/installed.ts';
import { packagePath } from '../schema/package.ts';
import { installActionStep } from './action-archive.ts';
import { headlessShellSteps } from './headless-shell.ts';
import { STAY_ON } from './power.ts';
import { accountSteps } from './runner-account.ts';
import { serviceSteps } from './service.ts';
import type { Step } from './steps.ts';
import type { System } from './system.ts';

export interface RunnerHost {
  system: System;
  arch: string;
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
    ...accountSteps(host.system, host.account, homeOf(host)),
    ...toolSteps(host),
    ...(host.system === 'macOS' ? [STAY_ON] : []),
    installActionStep(host.actionArchive),
    installHookStep(),
    ...instances.flat(),
  ];
}

function toolSteps(host: RunnerHost): Step[] {
  const [programs, install] =
    host.system === 'macOS'
      ? [['git', 'node', 'npm', 'rg'], 'brew install git node ripgrep']
      : [
          ['git', 'node', 'npm', 'rg', 'bwrap', 'socat', 'unzip'],
          'sudo apt install git npm ripgrep bubblewrap socat unzip',
        ];
  const installs = [
    ...host.engines.flatMap((id) => agentSteps(id, AGENTS)),
    ...headlessShellSteps(host.system, host.arch, `${AGENTS}/browser`),
  ];

  return [
    {
      title: `Check that it can run ${programs.join(', ')}`,
      run: asRunner(host, 'which', ...programs),
      fix: `Install what is missing for every account: \`${install}\`.`,
    },
    { title: `Create ${AGENTS}`, run: ['sudo', 'install', '-d', '-m', '755', '-o', host.account, AGENTS] },
    ...installs.map(({ run, unless, ...step }) => ({
      ...step,
      run: asRunner(host, ...run),
      unless: unless && asRunner(host, ...unless),
    })),
  ];
}

/** Judged by whether the program starts: npm 12 reports success though it skips the script that installs the binary. */
export function agentSteps(id: EngineId, prefix: string): Step[] {
  const { name, program, package: packageName, version } = ENGINES[id];
  const pinned = `${packageName}@${version}`;
  const starts = ['sh', '-c', '"$0" --version | grep -wF "$1"', `${prefix}/bin/${program}`, version];
  return [
    {
      title: `Install ${pinned}`,
      run: ['npm', 'install', '--global', '--prefix', prefix, `--allow-scripts=${packageName}`, pinned],
      unless: starts,
    },
    {
      title: `Check that ${name} starts`,
      run: starts,
      fix: "See that npm's settings have neither `ignore-scripts` nor `omit=optional`.",
    },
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
  const script = `${dir}/runsvc.sh`;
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
    // Started from anywhere else, a runner on macOS loses its own Node when it updates itself.
    {
      title: "Copy its start script to where GitHub's updater looks",
      run: asRunner(host, 'cp', '-p', `${dir}/bin/runsvc.sh`, script),
      unless: asRunner(host, 'test', '-x', script),
    },
    ...serviceSteps(system, {
      name,
      account,
      command: [script],
      cwd: dir,
      env: {
        PATH,
        HOME: homeOf(host),
        // In place of the account's own, which runs nothing.
        SHELL: '/bin/bash',
        ACTIONS_RUNNER_SVC: '1',
        SLIPWAY_ACTION_DIR: dirname(host.actionArchive),
        [JOB_HOOK.variable]: JOB_HOOK.path,
      },
      log: `${dir}/service.log`,
      awaitIdle,
    }),
  ];
}
