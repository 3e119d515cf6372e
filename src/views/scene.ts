import type { Job } from '../pipeline/job.ts';
import type { Outlook } from '../pipeline/outlook.ts';

/** All that a view may depend on. No view reads `now`, so the same ledger always gives the same text. */
export interface Scene extends Job {
  outlook: Outlook;
  /** `serverUrl/owner/name` */
  repoUrl: string;
}
