import { z } from 'zod';
import { WORKFLOW_FILE } from './names.ts';

export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;
/** Where a runner keeps the Action, as `<version>.tar`. The workflow's template names it too. */
export const ACTION_DIR = '/opt/slipway-action';
/** The script that a runner runs before each job, and the variable that names it. The runner passes the path unquoted. */
export const JOB_HOOK = { path: `${ACTION_DIR}/job-started.sh`, variable: 'ACTIONS_RUNNER_HOOK_JOB_STARTED' };
/** What the workflow `uses`, once it has copied the Action from the runner into the job. */
export const RUNNER_ACTION = './.slipway-action';
/** Where earlier releases put the Action in the repository. */
export const COMMITTED_ACTION = '.github/actions/slipway';

const Values = z.record(z.string(), z.unknown());

const Step = z.object({
  uses: z.string().optional(),
  run: z.unknown().optional(),
  with: Values.nullish(),
  env: Values.nullish(),
});

const Workflow = z.object({
  env: z.object({ SLIPWAY_VERSION: z.coerce.string().optional() }).nullish(),
  jobs: z.record(z.string(), z.object({ 'runs-on': z.unknown().optional(), steps: z.array(Step).default([]) })),
});

/** What Slipway's workflow says about itself, however a person has edited it. It is the only record that `init` keeps. */
export const Installed = Workflow.transform(({ env, jobs }, context) => {
  for (const [job, { steps, 'runs-on': runsOn }] of Object.entries(jobs)) {
    const index = steps.findIndex((step) => step.with?.order && step.with.hash);
    const action = steps[index]?.uses;
    if (action) return { version: env?.SLIPWAY_VERSION, job, runsOn, steps, index, action };
  }
  context.addIssue({ code: 'custom', message: "No step uses Slipway's Action, with the inputs `order` and `hash`." });
  return z.NEVER;
});
export type Installed = z.infer<typeof Installed>;
