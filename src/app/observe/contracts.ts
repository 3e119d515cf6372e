import { contractProblems, planProblems } from '../../guards/plan.ts';
import type { Contract, Plan } from '../../schema/contract.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseContract } from '../../schema/parse/contract.ts';
import { refuse } from '../../schema/parse/text.ts';
import { locate } from '../../schema/parse/yaml.ts';
import type { Parsed, Problem } from '../../schema/problem.ts';
import type { Pass } from '../context.ts';

export interface Written {
  plan: Plan;
  /** What the files left out, such as "sprint 2: verify". */
  defaulted: string[];
}

const inFileOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The plan made by the contracts that people wrote, in one file or in a folder. */
export async function readContracts(
  { mirror, config }: Pass,
  commit: string,
  path: string,
  rest: Omit<Plan, 'sprints'>,
  amend: (plan: Plan) => Plan = (plan) => plan,
): Promise<Parsed<Written>> {
  const inFolder = (await mirror.list(commit, path)).filter((file) => /\.ya?ml$/i.test(file)).sort(inFileOrder);
  const files = inFolder.length > 0 ? inFolder : [path];
  if (files.length > LIMITS.sprints) return refuse(path, `A plan may have at most ${LIMITS.sprints} sprints.`);

  const sprints: Contract[] = [];
  const defaulted: string[] = [];
  const problems: Problem[] = [];
  const located: Problem[] = [];
  for (const file of files) {
    const bytes = await mirror.read(commit, file, LIMITS.contractBytes);
    if (!bytes) return refuse(file, 'There is no contract here.');
    const verify = config.commands.test ?? rest.commands?.test;
    const parsed = parseContract(file, bytes, { verify, previous: sprints.at(-1)?.sprint });
    if (!parsed.ok) {
      problems.push(...parsed.problems);
      continue;
    }
    const { contract } = parsed.value;
    sprints.push(contract);
    located.push(...locate({ file, bytes }, contractProblems(contract)));
    defaulted.push(...parsed.value.defaulted.map((field) => `sprint ${contract.sprint}: ${field}`));
  }
  if (problems.length > 0) return { ok: false, problems };

  const plan = amend({ ...rest, sprints });
  // Only the amended plan decides what is wrong. A fault that lies in one file is given its place there.
  const faults = planProblems(plan).map(
    (message) => located.find((each) => each.message === message) ?? { file: path, message },
  );
  return faults.length > 0 ? { ok: false, problems: faults } : { ok: true, value: { plan, defaulted } };
}
