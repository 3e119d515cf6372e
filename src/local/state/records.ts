/** What the stand-in remembers. `shapes/` turns these into what GitHub shows. */

export const PEOPLE = ['owner', 'writer', 'reader', 'outsider', 'bot'] as const;
export type Person = (typeof PEOPLE)[number];
export type Login = Person | 'slipway[bot]' | 'github-actions[bot]';

export type Permissions = Record<string, 'read' | 'write'>;

/** GitHub's clock ticks in whole seconds. */
export const timestamp = (ms = Date.now()) => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
export const fresh = () => ({ createdAt: timestamp(), updatedAt: timestamp() });

export interface Row {
  id: number;
}
export interface Dated extends Row {
  createdAt: string;
  updatedAt: string;
}
interface Authored extends Dated {
  repoId: number;
  author: Login;
}

export interface Registration extends Dated {
  port: number;
  tokens: Record<Person, string>;
  privateKey: string;
  webhookSecret: string;
  webhookUrl?: string;
  permissions: Permissions;
  events: string[];
  installation: 'active' | 'suspended' | 'removed';
}

export interface Token extends Row {
  secret: string;
  permissions: Permissions;
  repoIds?: number[];
  expiresAt: number;
}

export interface Repo extends Dated {
  name: string;
  formerNames: string[];
  defaultBranch: string;
  private: boolean;
  pushedAt: string;
  /** A check that the default branch requires. Without one or any ruleset, the plan has no branch protection at all. */
  requiredCheck?: string;
  /** Rules by the branch that they cover, or by `~ALL`. */
  rulesets?: Record<string, Rule[]>;
}

export interface Rule {
  type: string;
  parameters?: Record<string, unknown>;
}

export interface Label extends Row {
  repoId: number;
  name: string;
  color: string;
  description: string | null;
}

export interface Issue extends Authored {
  number: number;
  title: string;
  body: string | null;
  labelIds: number[];
  /** Each change to the body, oldest first. */
  edits?: { at: string; by: Login }[];
  closed?: { at: string; by: Login; reason: string };
  pull?: {
    head: string;
    base: string;
    headSha: string;
    /** Where the base stood when the head last moved. */
    baseSha: string;
    draft: boolean;
    reviewers: Login[];
    merged?: { sha: string; at: string; by: Login };
  };
}
export type Pull = Issue & Required<Pick<Issue, 'pull'>>;
export const isPull = (issue: Issue): issue is Pull => issue.pull !== undefined;

export interface IssueEvent extends Authored {
  issueId: number;
  event: string;
  details: object;
}

export interface Comment extends Authored {
  issueId: number;
  body: string;
}

export interface Reaction extends Authored {
  subjectId: number;
  content: string;
}

export interface Review extends Comment {
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED';
  commit: string;
}

export interface ReviewComment extends Comment {
  reviewId: number;
  /** The first comment of the thread, which is also the one that is resolved. */
  replyTo?: number;
  resolved?: boolean;
  outdated?: boolean;
  commit: string;
  place: { path: string; line?: number; side: 'LEFT' | 'RIGHT'; position: number; hunk: string };
}

export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: string;
  message: string;
}

export interface CheckRun extends Authored {
  sha: string;
  name: string;
  status: string;
  conclusion?: string;
  startedAt: string;
  completedAt?: string;
  externalId?: string;
  detailsUrl?: string;
  output?: { title?: string; summary: string; text?: string };
  annotations: Annotation[];
  buttons: { label: string; description: string; identifier: string }[];
}

export interface CommitStatus extends Authored {
  sha: string;
  state: string;
  context: string;
  description: string | null;
  targetUrl: string | null;
}

export interface Deployment extends Authored {
  sha: string;
  ref: string;
  task: string;
  environment: string;
}

export interface DeploymentStatus extends Authored {
  deploymentId: number;
  state: string;
  description: string;
  environmentUrl?: string;
  targetUrl?: string;
}

export interface Release extends Authored {
  tag: string;
  target: string;
  name: string | null;
  body: string | null;
  draft: boolean;
  prerelease: boolean;
}

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  name: string;
  email: string;
  date: string;
  message: string;
}

export interface Run extends Authored {
  number: number;
  inputs: { order: string; hash: string };
  branch: string;
  commit: Commit;
  /** The job of the latest attempt. */
  jobId: number;
}

/** One attempt at a run. */
export interface Job extends Authored {
  runId: number;
  attempt: number;
  status: 'queued' | 'in_progress' | 'completed';
  conclusion?: 'success' | 'failure' | 'cancelled';
  started?: { at: string; slot: number; lacksAction?: boolean };
}

export interface Artifact extends Dated {
  repoId: number;
  runId: number;
  jobId: number;
  name: string;
  size: number;
  digest: string;
  expired: boolean;
}
