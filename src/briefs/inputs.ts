/** What a brief needs beyond the journal. The App reads it from git, so that composing an order stays pure. */
export interface BriefInputs {
  /** The role's own. Empty for an order without an agent. */
  prompt: string;
  /** The repository's instruction files that apply, its contribution guide and its pull request template. */
  conventions: { path: string; text: string }[];
  /** Instruction files for other paths, or past the size limit. */
  unquoted?: string[];
  /** Of recent commits on the default branch. */
  subjects?: string[];
  /** Files that the issue names. One that is binary or large has no text: the agent reads it in its workspace. */
  sources: { path: string; text: string | undefined }[];
  /** What recent jobs left undone, for planners. */
  pendingWork: { issue: number; items: string[] }[];
  /** The version that the job releases, for the doc writer to name. */
  nextVersion: string | undefined;
  /** The newest commit of the default branch that the order's commit contains. */
  upstream?: string;
  /** Where the App's private key is, so that `doctor` can check that the runner cannot read it. */
  keyPath?: string;
}
