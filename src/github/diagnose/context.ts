import type { Octokit } from '@octokit/rest';

/** A repository under diagnosis. */
export interface DiagnosisContext {
  /** Authenticated as the App's installation. */
  octokit: Pick<Octokit, 'request'>;
  repository: { owner: string; repo: string };
  appId: number;
  /** What the installation was granted. */
  permissions: Record<string, string | undefined>;
}
