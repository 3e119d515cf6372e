import { coveredBy } from '../../guards/paths.ts';
import { inspectRelease } from '../../guards/preship.ts';
import { releasePlan } from '../../pipeline/graph/release.ts';
import { headChecks } from '../../pipeline/ledger/head.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { evidenceFor, historyOf, landedContracts } from '../../pipeline/ledger/ledger.ts';
import type { Inspected } from '../../pipeline/steps/repo-operations.ts';
import type { Snapshot } from '../../schema/change.ts';
import type { PreshipRow, Signoff } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import { keyOf } from '../../schema/hash.ts';
import { passedTests } from '../../schema/result.ts';
import type { Pass } from '../context.ts';
import { takenTags } from './versions.ts';

/** Every pre-ship row but the repository's own CI. */
export async function inspectPreship(pass: Pass, job: Job): Promise<Inspected> {
  const { mirror } = pass;
  const { ledger } = job;
  const changes = await mirror.changes(ledger.base, ledger.head.commit);
  const after = await mirror.snapshot(ledger.head.commit);
  const release = await inspectRelease({
    changes,
    before: await mirror.snapshot(ledger.base),
    after,
    bump: ledger.plan?.bump ?? 'none',
    plan: releasePlan(job),
    wasNoteAskedFor: historyOf(ledger, 'preship').some(({ rows }) =>
      rows?.some(({ name, status }) => name === 'changelog' && status === 'fail'),
    ),
    tags: await takenTags(pass),
    testsPassed: passedTests(evidenceFor(ledger, 'checks', headChecks(job).key)?.checks ?? []),
    pages: Object.values(ledger.plan?.pages ?? {}),
  });
  const missing = missingDeliverables(job, after);
  const paths = changes.flatMap(({ path, from }) => (from ? [path, from] : [path]));
  return {
    proof: 'preship',
    rows: [deliverablesRow(missing), ...release.rows],
    findings: [...missing, ...release.findings],
    version: release.version,
    releaseNotes: release.releaseNotes,
    signoffs: await signoffsFor(pass, job, paths),
  };
}

const deliverablesRow = (missing: Finding[]): PreshipRow => ({
  name: 'deliverables',
  status: missing.length === 0 ? 'pass' : 'fail',
  detail: missing.map(({ file }) => file).join(', ') || 'None was lost.',
});

/** A force-push can take away what has landed. Any other removal was a person's own, or was judged. */
function missingDeliverables({ ledger }: Job, head: Snapshot): Finding[] {
  if (!ledger.waited.some((wait) => wait.kind === 'hold' && wait.rule === 'rewritten')) return [];
  const files = [...head.files.keys()];
  const last = new Map(landedContracts(ledger).flatMap(({ deliverables }) => deliverables.map((d) => [d.file, d])));
  return [...last.values()]
    .filter(({ file, action }) => action !== 'delete' && !files.some(coveredBy([file])))
    .map(({ file, description, acceptance }) => ({
      severity: 'critical',
      cause: 'code',
      title: 'A deliverable is no longer on the branch',
      detail: [description, ...acceptance].join('\n'),
      file,
    }));
}

async function signoffsFor({ mirror }: Pass, { ledger, config }: Job, changed: string[]): Promise<Signoff[]> {
  const signoffs: Signoff[] = [];
  for (const rule of config.gates.signoff) {
    const paths = changed.filter(coveredBy(rule.paths));
    if (paths.length === 0) continue;
    signoffs.push({ ...rule, key: keyOf('signoff', rule, paths, await mirror.idsOf(ledger.head.commit, paths)) });
  }
  return signoffs;
}
