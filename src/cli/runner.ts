import { hostname, userInfo } from 'node:os';
import { isCancel, password } from '@clack/prompts';
import { actionArchive, installActionStep } from '../host/action-archive.ts';
import { repositoryFrom } from '../host/repository.ts';
import { downloadRunner } from '../host/runner-release.ts';
import { runnerSteps } from '../host/runner-steps.ts';
import { GitHubAddresses, readEnvironment } from '../host/settings.ts';
import { describeSteps, performSteps, type Step } from '../host/steps.ts';
import { SYSTEMS, thisSystem, type System } from '../host/system.ts';
import { DEFAULT_ENGINE, ENGINE_IDS, type EngineId } from '../schema/engine.ts';

interface Options extends Partial<Record<EngineId, boolean>> {
  repo?: string;
  org?: string;
  account: string;
  count: number;
  actionOnly?: boolean;
  os?: keyof typeof SYSTEMS;
  dryRun?: boolean;
}

export async function runner(options: Options): Promise<void> {
  const { os, dryRun, actionOnly } = options;
  const system = os ? SYSTEMS[os] : thisSystem();
  if (!dryRun && system !== thisSystem())
    throw new Error(`This host is not ${system}. Leave out --os, or add --dry-run.`);
  const steps = actionOnly ? [installActionStep(actionArchive(process.env))] : await allSteps(system, options);

  if (dryRun) {
    console.log(`${describeSteps(steps)}\nNothing was changed. Next: run this again without --dry-run.`);
    return;
  }
  await performSteps(steps);
  if (system === 'Linux') console.log('\nThe workflow must ask for Linux runners: `slipway init --os linux`.');
  console.log('\nNext: run `slipway doctor` in your repository.');
}

async function allSteps(system: System, options: Options): Promise<Step[]> {
  const { repo, org, account, count } = options;
  if (account === 'root' || account === userInfo().username) {
    throw new Error(`Agents running as ${account} could read the App's key. Choose another --account.`);
  }

  const { GITHUB_API_URL, GITHUB_SERVER_URL } = await readEnvironment(GitHubAddresses, process.env);
  const target = org ?? (await repositoryFrom(repo).then((name) => `${name.owner}/${name.repo}`));
  const tokenPage = `${GITHUB_SERVER_URL}/${org ? 'organizations/' : ''}${target}/settings/actions/runners/new`;
  let tarball: Promise<Uint8Array> | undefined;
  let token: Promise<string> | undefined;
  return runnerSteps({
    system,
    arch: process.arch,
    hostname: hostname(),
    account,
    url: new URL(`${GITHUB_SERVER_URL}/${target}`),
    count,
    engines: ENGINE_IDS.filter((id) => id === DEFAULT_ENGINE || options[id]),
    actionArchive: actionArchive(process.env),
    tarball: () => (tarball ??= downloadRunner(GITHUB_API_URL, system, process.arch)),
    token: () => (token ??= askForToken(tokenPage)),
  });
}

/** The App has no permission to administer a repository, so a person fetches the token. */
async function askForToken(page: string): Promise<string> {
  if (process.env.SLIPWAY_RUNNER_TOKEN) return process.env.SLIPWAY_RUNNER_TOKEN.trim();
  if (!process.stdin.isTTY) throw new Error(`Set SLIPWAY_RUNNER_TOKEN to the token shown on ${page}`);
  const token = await password({ message: `Paste the value after --token on ${page}` });
  if (isCancel(token) || !token) throw new Error('No token was given. Run `slipway runner` again to carry on.');
  return token.trim();
}
