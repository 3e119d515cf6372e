import type { Job } from '../pipeline/ledger/job.ts';
import type { JobProgress } from '../pipeline/steps/progress.ts';

/** All that a view may depend on. No view reads `now`, so the same ledger always gives the same text. */
export interface ViewContext extends Job {
  progress: JobProgress;
  /** `serverUrl/owner/name` */
  repoUrl: string;
}
