import { settingsFor } from '../../schema/config.ts';
import type { Role } from '../../schema/role.ts';
import type { Job } from '../ledger/job.ts';
import { isLastAfterFailure } from '../stopping-rules/failed-orders.ts';
import { isLastForProgress } from '../stopping-rules/no-progress.ts';
import type { OrderRequest } from './request.ts';

/** How an order's agent runs. An attempt is the last if failing as before would hold the task, whichever rule says so. */
export const settingsOf = (job: Job, request: OrderRequest, role: Role) =>
  settingsFor(job.config, role, isLastForProgress(request, job) || isLastAfterFailure(request, job));
