import { merges } from '../../src/app/operations/merges.ts';
import { markerLine } from '../../src/guards/checks/conflict-markers.ts';
import { covers } from '../../src/guards/paths.ts';
import type { Inspection, Task } from '../../src/pipeline/graph/task.ts';
import type { Job } from '../../src/pipeline/ledger/job.ts';
import type { RepoOperations } from '../../src/pipeline/steps/repo-operations.ts';
import type { Finding } from '../../src/schema/finding.ts';
import { keyOf } from '../../src/schema/hash.ts';
import { mirrorOf, type Git } from './git.ts';

type Outcome = Awaited<ReturnType<RepoOperations['inspect']>>;
export type Inspector = (job: Job, task: Task, proof: Inspection) => Outcome | undefined;

const fault = (title: string, file: string, cause: Finding['cause'] = 'code'): Finding => ({
  severity: 'critical',
  cause,
  title,
  detail: '',
  file,
});

/** As much of a pass as the App's merges and its watch on the default branch use. The repository has no tags. */
export const passOver = (git: Git, defaultHead?: string) => ({
  defaultHead,
  mirror: { ...mirrorOf(git), tags: async () => [] },
  client: { releases: async () => [] },
});

/** The App's own merges, with simple inspections. */
export function operationsOver(git: Git, inspector: Inspector): RepoOperations {
  const marked = (commit: string, word: string) =>
    Object.entries(git.files(commit)).flatMap(([path, text]) => (text.includes(word) ? path : []));

  function inspect({ ledger, config }: Job, task: Task, proof: Inspection) {
    const { commit, conflicted } = task.subject!;
    if (proof.kind === 'guards') {
      const paths = Object.keys(git.files(commit));
      const missing = (task.contract?.deliverables ?? []).filter(
        ({ file }) => !paths.some((path) => covers(file, path)),
      );
      return {
        findings: [
          ...conflicted
            .filter((file) => markerLine(git.files(commit)[file]))
            .map((file) => fault('A conflict marker is left', file)),
          ...missing.map(({ file }) => fault('A deliverable is missing', file)),
        ],
        editedTests: marked(commit, 'EDITED-TEST').filter((path) =>
          git.changed(task.subject!.since, commit).includes(path),
        ),
      };
    }
    if (proof.kind === 'ci') return { findings: marked(commit, 'CI-RED').map((file) => fault('CI fails', file)) };

    const findings = marked(commit, 'PLACEHOLDER').map((file) => fault('A placeholder link is left', file, 'docs'));
    const signoffs = config.gates.signoff.flatMap((rule) => {
      const touched = git.changed(ledger.base, commit).filter((path) => rule.paths.some((glob) => covers(glob, path)));
      return touched.length > 0
        ? {
            ...rule,
            key: keyOf(
              rule,
              touched.map((path) => git.files(commit)[path]),
            ),
          }
        : [];
    });
    const rows = [{ name: 'placeholders', status: findings.length > 0 ? 'fail' : 'pass', detail: '' } as const];
    return { findings, signoffs, rows, version: '1.1.0' };
  }

  return {
    ...merges(passOver(git)),
    writeRecords: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    removeMarkers: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    removeRecords: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    async inspect(job, task, proof) {
      const found = inspector(job, task, proof) ?? inspect(job, task, proof);
      return found.findings ? { proof: proof.kind, ...found } : found;
    },
  };
}
