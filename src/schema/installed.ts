import { z } from 'zod';
import { WORKFLOW_FILE } from './names.ts';

export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;
export const INSTALLED_PATH = '.github/slipway/installed.json';
/** Where `slipway init` copies the Action. */
export const ACTION_COPY = '.github/actions/slipway';

/** What `slipway init` last wrote in a repository. */
export const Installed = z.object({
  version: z.string(),
  os: z.enum(['macos', 'linux']),
  /** `copy`, or a reference such as `owner/repo/action@sha`. */
  action: z.string(),
  /** Each editable file before anyone edited it: the base of the next upgrade's merge. */
  pristine: z.record(z.string(), z.string()),
});
export type Installed = z.infer<typeof Installed>;
