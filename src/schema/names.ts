/** Where Slipway keeps things in a repository. */

export const LABEL = 'slipway';
export const REQUIRED_CHECK = 'Slipway';
export const WORKFLOW_FILE = 'slipway.yml';
/** The workflow's step that fails on a runner without the Action. */
export const COPY_STEP = 'Copy the Action from the runner';
export const CONFIG_PATHS = ['.github/slipway.yml', '.github/slipway.yaml'] as const;
export const PROMPT_OVERRIDES = '.github/slipway/agents';
export const RECORDS_ROOT = '.slipway';
export const JOURNAL_REF = 'refs/slipway/journal';
export const BRANCH_PREFIX = 'slipway/issue-';

/** Makes the commits that stay on a runner. Those that the App pushes are its bot's, and in earlier releases were these. */
export const IDENTITY = { name: 'Slipway', email: 'slipway@noreply.invalid' };
export const AUTHOR = `${IDENTITY.name} <${IDENTITY.email}>`;
/** The committer of a commit that is made through the API. */
export const GITHUB_COMMITTER = 'GitHub <noreply@github.com>';

export const branchOf = (issue: number) => `${BRANCH_PREFIX}${issue}`;
export const recordsOf = (issue: number) => `${RECORDS_ROOT}/${issue}`;

/** Keeps a commit of a job alive without starting CI or a deployment. */
export const workRefOf = (issue: number, commit: string) => `refs/slipway/${issue}/${commit.slice(0, 12)}`;

/** Brings GitHub the trees of the commits that it is asked to sign. */
export const unsignedRefOf = (issue: number) => `refs/slipway/${issue}/unsigned`;

/** Keeps the records that a pull request links to, for good. The App never fetches these. */
export const recordsRefOf = (issue: number, commit: string) => `refs/records/slipway/${issue}/${commit.slice(0, 12)}`;
export const runNameOf = (order: string) => `Slipway ${order}`;
export const artifactNameOf = (order: string) => `slipway-${order}`;

/** Paths in the journal's tree. */
export const journalPaths = {
  facts: (issue: number) => `jobs/${issue}/facts.jsonl`,
  status: (issue: number) => `jobs/${issue}/status.json`,
  open: (issue: number) => `open/${issue}`,
  order: (order: string) => `orders/${order}.json`,
  binding: (order: string) => `orders/${order}.run`,
};

const numbered = (sprint: number) => String(sprint).padStart(3, '0');

export const recordPaths = {
  prd: (issue: number) => `${recordsOf(issue)}/prd.md`,
  plan: (issue: number) => `${recordsOf(issue)}/plan.yaml`,
  contracts: (issue: number) => `${recordsOf(issue)}/sprints`,
  contract: (issue: number, sprint: number) => `${recordsOf(issue)}/sprints/sprint-${numbered(sprint)}.yaml`,
  evaluation: (issue: number, sprint: number, attempt: number, isDesign: boolean) =>
    `${recordsOf(issue)}/evaluations/eval-${numbered(sprint)}-${attempt}${isDesign ? '-design' : ''}.yaml`,
  handoff: (issue: number, sprint: number, date: string) =>
    `${recordsOf(issue)}/handoffs/handoff-${date}-sprint-${numbered(sprint)}.yaml`,
};
