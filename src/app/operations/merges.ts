import { markerLine } from '../../guards/checks/conflict-markers.ts';
import { isMedia, isPage, isTest } from '../../guards/paths.ts';
import { releasePlan } from '../../pipeline/graph/release.ts';
import type { Subject, Task } from '../../pipeline/graph/task.ts';
import { headOf } from '../../pipeline/ledger/head.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { RepoOperations } from '../../pipeline/steps/repo-operations.ts';
import type { Change } from '../../schema/change.ts';
import { taskOf } from '../../schema/task.ts';
import { Work, type Candidate } from '../../schema/work.ts';
import { landingMessage } from '../../views/branch/commits.ts';
import type { Pass } from '../context.ts';
import { mergeSettling, versionAfter } from './settle.ts';
import { atVersion, plannedVersion } from './versions.ts';

const LINE_CHARACTERS = 200;
const MEASURED_BYTES = 256 * 1024;

export function merges(pass: Pass): Pick<RepoOperations, 'join' | 'seed' | 'rebase' | 'stack'> {
  const { mirror } = pass;

  /** A long line counts as several, and a file too large or odd to diff counts by its size. A picture is no reading. */
  async function linesIn({ path, binary, added, removed }: Change, commit: string): Promise<number> {
    const size = binary && !isMedia(path) ? ((await mirror.read(commit, path, MEASURED_BYTES))?.length ?? 0) : 0;
    const lengths = [...added.map(({ text }) => text), ...removed].map(({ length }) => length || 1);
    return [size, ...lengths].reduce((sum, length) => sum + Math.ceil(length / LINE_CHARACTERS), 0);
  }

  async function measure(work: Work): Promise<Candidate> {
    const changes = await mirror.changes(work.since, work.commit);
    const pages = changes.filter(({ path, status }) => status !== 'deleted' && isPage(path) && !isTest(path));
    return {
      ...Work.parse(work),
      code: await mirror.codeTreeOf(work.commit),
      files: changes.map(({ path }) => path),
      lines: (await Promise.all(changes.map((change) => linesIn(change, work.commit)))).reduce(
        (sum, lines) => sum + lines,
        0,
      ),
      pages: pages.map(({ path }) => path),
      addsPage: pages.some(({ status }) => status === 'added'),
    };
  }

  /** A candidate's changes applied to another commit. Its failed attempts stay out of the history. */
  async function replay(job: Job, subject: Subject, onto: string, message: string) {
    const { commit, base } = subject;
    const version = subject.merges || onto === base ? undefined : await versionAfter(pass, job, commit, onto, base);
    const { tree, conflicts } =
      onto === base
        ? { tree: commit, conflicts: [] }
        : await mergeSettling(pass, job, { ours: onto, theirs: commit, base }, 'theirs', version);
    const isEmpty = !subject.merges && (await mirror.treeOf(tree)) === (await mirror.treeOf(onto));
    const parents = subject.merges ? [onto, subject.merges] : [onto];
    return { commit: isEmpty ? onto : await mirror.commit({ tree, parents, message }), conflicts };
  }

  function subjectOf({ id, subject }: Task): Subject {
    if (!subject) throw new Error(`${id} has no candidate to merge.`);
    return subject;
  }

  /** Only what an agent does after a merge of the default branch is the agent's work. */
  const onHead = ({ ledger }: Job, work: Pick<Work, 'commit' | 'conflicted' | 'merges' | 'setsVersion'>) =>
    measure({ ...headOf(ledger), ...work, ...(work.merges && { since: work.commit }) });

  /** The doc writer's work, with the release's version wherever the project states it. */
  async function versioned(job: Job, commit: string): Promise<string> {
    const since = releasePlan(job).version === 'bump' && (await mirror.mergeBase(commit, job.ledger.base));
    const version = since && (await plannedVersion(pass, job, since));
    const tree = version ? await atVersion(pass, job, commit, version, since) : commit;
    return tree === commit ? commit : mirror.commit({ tree, parents: [commit], message: 'Set the version' });
  }

  return {
    async join(job, task, round, [first = round.commit, ...others]) {
      let commit = first;
      const conflicted = new Set(round.conflicted);
      for (const other of others) {
        const { tree, conflicts } = await mirror.merge({ ours: commit, theirs: other, base: round.commit });
        commit = await mirror.commit({ tree, parents: [commit, other], message: "Join the builders' work" });
        for (const file of conflicts) conflicted.add(file);
      }
      if (taskOf(task.id).about === 'docs') commit = await versioned(job, commit);
      return measure({ ...round, commit, conflicted: [...conflicted] });
    },

    async seed(job, { seed: defaultHead = '' }) {
      const head = job.ledger.head.commit;
      const base = await mirror.mergeBase(head, defaultHead);
      const version = base && (await versionAfter(pass, job, head, defaultHead, base));
      const sides = { ours: head, theirs: defaultHead, base: version && base };
      const { tree, conflicts } = await mergeSettling(pass, job, sides, 'ours', version);
      const commit = await mirror.commit({ tree, parents: [head, defaultHead], message: 'Merge the default branch' });
      return onHead(job, { commit, conflicted: conflicts, merges: defaultHead, setsVersion: version });
    },

    async rebase(job, task) {
      const subject = subjectOf(task);
      const { commit, conflicts } = await replay(job, subject, job.ledger.head.commit, 'Merge newer work');
      // An earlier conflict that was never resolved merges cleanly, markers and all.
      const unresolved = new Set(conflicts);
      for (const file of subject.conflicted)
        if (markerLine((await mirror.read(commit, file))?.toString())) unresolved.add(file);
      return onHead(job, {
        commit,
        conflicted: [...unresolved],
        merges: subject.merges,
        setsVersion: subject.setsVersion,
      });
    },

    async stack(job, tasks) {
      const { ledger } = job;
      let { commit } = ledger.head;
      const stacked: Task[] = [];
      for (const task of tasks) {
        const replayed = await replay(job, subjectOf(task), commit, landingMessage(ledger, task, pass.author));
        if (replayed.conflicts.length > 0) continue;
        commit = replayed.commit;
        stacked.push(task);
      }
      return { commit, code: await mirror.codeTreeOf(commit), tasks: stacked };
    },
  };
}
