import type { Job } from '../ledger/job.ts';
import type { Hold } from '../ledger/waits.ts';
import type { OrderRequest } from '../orders/request.ts';

/** A stopping rule: asked before every order, it answers with a hold or with nothing. */
export type StoppingRule = (request: OrderRequest, job: Job) => Hold | undefined;
