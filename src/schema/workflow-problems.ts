/** Why GitHub will not run Slipway's workflow, and what to do. Holds and `doctor` say the same. */
import { WORKFLOW_PATH } from './installed.ts';

export const RUN_INIT = 'Run `slipway init`, commit .github/ and push it to the default branch.';

export const WORKFLOW_PROBLEMS = {
  missing: { cause: `${WORKFLOW_PATH} is not on the default branch.`, fix: RUN_INIT },
  unregistered: {
    cause: `GitHub has not registered ${WORKFLOW_PATH} as a workflow to dispatch, or Actions is off for this repository.`,
    fix: 'Check that Actions is on, under Settings > Actions. Run `slipway init`, and push. If that changes nothing, push any edit to the file, such as a comment.',
  },
  disabled: { cause: `${WORKFLOW_PATH} is disabled.`, fix: 'Enable it on the Actions tab.' },
  forbidden: {
    cause: `An Actions policy forbids ${WORKFLOW_PATH} to start, or the file is invalid.`,
    fix: 'Under Settings > Actions, for the repository and its organisation, turn Actions on, allow each action that the workflow uses, and let the App trigger `workflow_dispatch`.',
  },
};
export type WorkflowProblem = keyof typeof WORKFLOW_PROBLEMS;

export const explainProblem = (problem: WorkflowProblem, evidence: string) =>
  [WORKFLOW_PROBLEMS[problem].cause, evidence, WORKFLOW_PROBLEMS[problem].fix].join('\n');

/** Such runners take no job, and GitHub tells that only to an admin. */
export const RUNNERS_FORBIDDEN =
  "If Settings > Actions > Runners shows it as disabled, the organisation's policy forbids a repository's own runners.";
