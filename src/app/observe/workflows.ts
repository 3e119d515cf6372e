import { secretWorkflows } from '../../guards/secret-workflows.ts';
import { record, type Job } from '../../pipeline/ledger/job.ts';
import { routeOf } from '../../pipeline/ledger/ledger.ts';
import type { SecretWorkflow } from '../../schema/fact.ts';
import { keyOf } from '../../schema/hash.ts';
import { LIMITS } from '../../schema/limits.ts';
import { branchOf } from '../../schema/names.ts';
import type { Pass } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';

const FOLDER = '.github/workflows';

/** Journals which workflows must wait for approval. A push runs the head's, and a pull request the default branch's too. */
export async function observeWorkflows(pass: Pass, job: LoadedJob): Promise<void> {
  const { ledger, config } = job;
  if (!routeOf(ledger)?.hasBranch) return;
  const commits = config.ship.ci === 'early' ? [] : [pass.defaultHead, ledger.head.commit];
  const scanned = keyOf(await Promise.all(commits.map((commit) => pass.mirror.idsOf(commit, [FOLDER]))));
  if (job.scanned === scanned) return;

  const read = await Promise.all(commits.map((commit) => workflowsAt(pass, job, commit)));
  const found = read.flatMap(({ files, branches }) => secretWorkflows(files, branches));
  const workflows = [...new Set(found.map(({ file }) => file))]
    .sort()
    .map((file) => ({ file, skippable: found.every((each) => each.file !== file || each.skippable) }));
  const unskippable = (some: SecretWorkflow[]) => some.flatMap(({ file, skippable }) => (skippable ? [] : file));
  const files = unskippable(workflows).filter((file) => !unskippable(ledger.withheldFrom).includes(file));

  if (keyOf(workflows) !== keyOf(ledger.withheldFrom)) record(job, { type: 'ci-withheld', workflows });
  if (files.length > 0) record(job, { type: 'noted', notice: { about: 'unskippable-ci', files } });
  job.scanned = scanned;
}

/** A commit's workflows by file name, and the branches that their filters are matched against. */
export async function workflowsAt({ mirror, client }: Pass, { ledger }: Job, commit: string) {
  const files = new Map<string, Uint8Array>();
  for (const name of (await mirror.folder(commit, FOLDER)).keys()) {
    const bytes = /\.ya?ml$/i.test(name) && (await mirror.read(commit, `${FOLDER}/${name}`, LIMITS.configBytes * 8));
    if (bytes) files.set(name, bytes);
  }
  return { files, branches: { head: branchOf(ledger.issue), base: client.info.defaultBranch } };
}
