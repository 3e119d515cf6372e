import type { Job } from '../job.ts';
import type { Request } from '../request.ts';
import type { Hold } from '../waits.ts';

/** A stopping rule: asked before every order, it answers with a hold or with nothing. */
export type Limit = (request: Request, job: Job) => Hold | undefined;
