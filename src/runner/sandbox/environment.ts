import { quote } from '../../schema/shell.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { Unequipped } from '../result/halt.ts';

/** The runner ends a job's stray processes by RUNNER_TRACKING_ID, should the Action itself be killed. */
const INHERITED = ['LANG', 'LANGUAGE', 'TZ', 'USER', 'LOGNAME', 'SHELL', 'RUNNER_TRACKING_ID'];
const FOR_TOOLCHAINS = fromToolchains(({ sandbox }) => sandbox?.variables);
const RESERVED = /^(INPUT_|ACTIONS_|GITHUB_TOKEN$)/i;

/** Any more, such as NO_COLOR, would make a test pass here and fail in the repository's CI, or the reverse. */
const FIXED = { CI: 'true' };

export const pick = (env: NodeJS.ProcessEnv, names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));

/** How the machine reaches the network, for programs that run outside the sandbox. */
export const networkSettings = (env: NodeJS.ProcessEnv) =>
  pick(env, ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy', 'GIT_SSL_CAINFO']);

/** The variables that commands see: a few harmless ones, and those that `sandbox.env` names. */
export function allowedEnvironment(env: NodeJS.ProcessEnv, named: string[]) {
  const reserved = named.find((name) => RESERVED.test(name));
  if (reserved) throw new Unequipped(`\`sandbox.env\` names ${reserved}, which belongs to the Action. Remove it.`);
  const locale = Object.keys(env).filter((name) => name.startsWith('LC_'));
  return { ...FIXED, ...pick(env, [...INHERITED, ...FOR_TOOLCHAINS, ...locale, ...named]) };
}

export const assignments = (variables: Record<string, string>) =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${quote(value)}`)
    .join(' ');
