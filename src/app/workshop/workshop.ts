import type { Job } from '../../pipeline/job.ts';
import type { Workshop } from '../../pipeline/workshop.ts';
import { recordsOf } from '../../schema/names.ts';
import { recordsMessage } from '../../views/commits.ts';
import { records } from '../../views/records.ts';
import type { Pass } from '../site.ts';
import { guardCandidate } from './candidate.ts';
import { inspectCi } from './ci.ts';
import { merges } from './merges.ts';
import { inspectPreship } from './preship.ts';

/** The kernel's steps, done in the App's mirror. */
export function workshopOf(pass: Pass): Workshop {
  const { mirror } = pass;

  async function onHead({ ledger: { head } }: Job, tree: string, message: string) {
    // GitHub opens no pull request without a commit, even if the default branch has these very records.
    const isSame = head.pushed && tree === (await mirror.treeOf(head.commit));
    const commit = isSame ? head.commit : await mirror.commit({ tree, parents: [head.commit], message });
    return { commit, code: head.code };
  }
  const without = ({ ledger }: Job, paths: string[]) =>
    mirror.edit(ledger.head.commit, new Map(paths.map((path) => [path, null])));

  return {
    ...merges(pass),

    async writeRecords(job) {
      const { ledger } = job;
      const stale = ledger.unrecorded.has('plan') ? [`${recordsOf(ledger.issue)}/sprints`] : [];
      return onHead(job, await mirror.edit(await without(job, stale), records(job)), recordsMessage(ledger));
    },

    removeRecords: async (job) => onHead(job, await without(job, [recordsOf(job.ledger.issue)]), 'Remove the records'),

    inspect(job, task, proof) {
      if (proof.kind === 'guards') return guardCandidate(pass, job, task, proof);
      return proof.kind === 'preship' ? inspectPreship(pass, job) : inspectCi(pass, job);
    },
  };
}
