import type { Repository } from '../git/repository.ts';
import { Config } from '../schema/config.ts';
import { LIMITS } from '../schema/limits.ts';
import { CONFIG_PATHS } from '../schema/names.ts';
import { parseConfig } from '../schema/parse/config.ts';
import { describeProblem, type Problem } from '../schema/problem.ts';

export interface Configuration {
  config: Config;
  configProblems?: string;
}

const DEFAULTS = Config.parse({});

export const describeProblems = (problems: Problem[]) => problems.slice(0, 20).map(describeProblem).join('\n');

/** The configuration at a commit of the default branch. No other branch has a say. */
export async function readConfiguration(repository: Repository, commit: string): Promise<Configuration> {
  const names = await repository.folder(commit, '.github');
  const paths = [...names.keys()]
    .map((name) => `.github/${name}`)
    .filter((path) => CONFIG_PATHS.some((known) => known === path.toLowerCase()));
  const [path, twin] = paths;
  if (twin) return { config: DEFAULTS, configProblems: `${twin}: ${path} exists too. Keep one of them.` };

  const bytes = path && (await repository.read(commit, path, LIMITS.configBytes));
  if (!path || !bytes) return { config: DEFAULTS };
  const parsed = parseConfig(path, bytes);
  return parsed.ok ? { config: parsed.value } : { config: DEFAULTS, configProblems: describeProblems(parsed.problems) };
}
