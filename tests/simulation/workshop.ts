import { covers, isPage } from '../../src/guards/paths.ts';
import { headOf } from '../../src/pipeline/head.ts';
import type { Job } from '../../src/pipeline/job.ts';
import { stateOf } from '../../src/pipeline/ledger.ts';
import type { Inspection, Task } from '../../src/pipeline/task.ts';
import type { Inspected, Workshop } from '../../src/pipeline/workshop.ts';
import type { Finding } from '../../src/schema/finding.ts';
import { keyOf } from '../../src/schema/hash.ts';
import { Work, type Candidate } from '../../src/schema/work.ts';
import { isConflicted, type Git } from './git.ts';

type Outcome = Awaited<ReturnType<Workshop['inspect']>>;
export type Inspector = (job: Job, task: Task, proof: Inspection) => Outcome | undefined;

const fault = (title: string, file: string, cause: Finding['cause'] = 'code'): Finding => ({
  severity: 'critical',
  cause,
  title,
  detail: '',
  file,
});

export function workshopOver(git: Git, inspector: Inspector): Workshop {
  const marked = (commit: string, word: string) =>
    Object.entries(git.files(commit)).flatMap(([path, text]) => (text.includes(word) ? path : []));
  const conflictsIn = (commit: string) =>
    Object.keys(git.files(commit)).filter((path) => isConflicted(git.files(commit)[path]));

  function candidate(work: Work): Candidate {
    const files = git.changed(work.since, work.commit);
    const after = git.files(work.commit);
    return {
      ...Work.parse(work),
      conflicted: conflictsIn(work.commit),
      code: git.code(work.commit),
      files,
      lines: files.reduce((sum, path) => sum + (after[path] ?? '').split('\n').length, 0),
      pages: files.filter((path) => isPage(path) && path in after),
      addsPage: files.some((path) => isPage(path) && !(path in git.files(work.since))),
    };
  }

  const onto = (head: string, { base, commit }: Work) => git.merge(base, head, commit, commit);

  function inspect({ ledger, config }: Job, task: Task, proof: Inspection): Inspected {
    const { commit } = task.subject!;
    if (proof.kind === 'guards') {
      const paths = Object.keys(git.files(commit));
      const missing = (task.contract?.deliverables ?? []).filter(
        ({ file }) => !paths.some((path) => covers(file, path)),
      );
      return {
        findings: [
          ...conflictsIn(commit).map((file) => fault('A conflict marker is left', file)),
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
    async join(_job, _task, round, parts) {
      const commit = parts.reduce((joined, part) => git.merge(round.commit, joined, part, part).commit);
      return candidate({ ...round, commit });
    },
    async seed({ ledger }, merges) {
      const { commit } = git.merge(ledger.base, ledger.head.commit, merges, merges);
      return candidate({ ...headOf(ledger), commit, since: commit, merges });
    },
    async rebase({ ledger }, task) {
      const old = stateOf(ledger, task.id).candidate!;
      const { commit } = onto(ledger.head.commit, old);
      return candidate({ ...headOf(ledger), commit, ...(old.merges && { since: commit, merges: old.merges }) });
    },
    async stack({ ledger }, ready) {
      let { commit } = ledger.head;
      const tasks = ready.filter((task) => {
        const merged = onto(commit, task.subject!);
        if (merged.conflicted.length === 0) commit = merged.commit;
        return merged.conflicted.length === 0;
      });
      return { commit, code: git.code(commit), tasks };
    },
    writeRecords: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    removeMarkers: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    removeRecords: async ({ ledger }) => git.edit(ledger.head.commit, {}),
    inspect: async (job, task, proof) => inspector(job, task, proof) ?? inspect(job, task, proof),
  };
}
