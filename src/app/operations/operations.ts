import type { RepoOperations } from '../../pipeline/steps/repo-operations.ts';
import type { Pass } from '../context.ts';
import { guardCandidate } from './candidate.ts';
import { inspectCi } from './ci.ts';
import { merges } from './merges.ts';
import { signed } from './own-commits.ts';
import { inspectPreship } from './preship.ts';
import { recordKeeping } from './records.ts';

/** The kernel's steps, done in the App's mirror. */
export const operationsOf = (pass: Pass): RepoOperations => ({
  ...merges(pass),
  ...recordKeeping(pass),
  async stack(job, tasks) {
    const stacked = await merges(pass).stack(job, tasks);
    return { ...stacked, commit: await signed(pass, job, stacked.commit, job.ledger.head.commit) };
  },
  inspect(job, task, proof) {
    if (proof.kind === 'guards') return guardCandidate(pass, job, task, proof);
    return proof.kind === 'preship' ? inspectPreship(pass, job) : inspectCi(pass, job);
  },
});
