import { keepingLanded } from '../../pipeline/conclude/documents.ts';
import { record, type Job, type MutableJob } from '../../pipeline/ledger/job.ts';
import { hold, holdsFor, holdWhile, lift } from '../../pipeline/ledger/waits.ts';
import { planInputs } from '../../pipeline/tasks/plan.ts';
import { keyOf } from '../../schema/hash.ts';
import { LIMITS } from '../../schema/limits.ts';
import { branchOf, recordPaths, recordsOf, workRefOf } from '../../schema/names.ts';
import { parsePlanFile } from '../../schema/parse/plan.ts';
import { parsePrd } from '../../schema/parse/prd.ts';
import type { Problem } from '../../schema/problem.ts';
import { describeProblems } from '../configuration.ts';
import type { Pass } from '../context.ts';
import { readContracts } from './contracts.ts';

export const branchRefOf = ({ ledger }: Job) => `refs/heads/${branchOf(ledger.issue)}`;

/** Whether the default branch has moved since this pass read it. */
export async function hasDefaultBranchMoved({ client, mirror, defaultHead }: Pass): Promise<boolean> {
  const ref = `refs/heads/${client.info.defaultBranch}`;
  return (await mirror.fetch(await client.remote(), [ref])).get(ref) !== defaultHead;
}

/** A person's push is kept as it is: a head without evidence. */
export async function observePush(pass: Pass, job: MutableJob, commit: string): Promise<void> {
  const { mirror } = pass;
  const { ledger } = job;
  const before = ledger.head;
  const isKnown = (await mirror.fetchCommits(pass.remote, [before.commit])).length === 0;
  const isWhole = !before.pushed || (isKnown && (await contains(pass, commit, before.commit)));

  const recordsAt = async (at: string) => (await mirror.idsOf(at, [recordsOf(ledger.issue)]))[0];
  const isBack = !before.hasRecords && ![undefined, await recordsAt(ledger.base)].includes(await recordsAt(commit));
  record(job, {
    type: 'moved',
    by: 'person',
    commit,
    code: await mirror.codeTreeOf(commit),
    restoresRecords: isBack || undefined,
  });
  if (!isWhole) {
    record(job, ...lift(holdsFor(ledger, 'rewritten')));
    const detail = `The branch no longer holds all that was in ${workRefOf(ledger.issue, before.commit)}.`;
    record(job, ...hold(ledger, { rule: 'rewritten', detail }));
  }

  const changed = isKnown && before.pushed ? await mirror.changedPaths(before.commit, commit) : [];
  if (!isWhole || changed.some((path) => path.startsWith(`${recordsOf(ledger.issue)}/`))) {
    const problems = [...(await readPrd(pass, job, commit)), ...(await readPlan(pass, job, commit))];
    record(job, ...holdWhile(ledger, 'records', problems.length > 0 ? describeProblems(problems) : undefined));
  }
}

/** Whether `commit` has all the changes of `other`, by whatever history: a rebase or a squash loses nothing. */
export async function contains({ mirror }: Pass, commit: string, other: string): Promise<boolean> {
  if (await mirror.isAncestor(other, commit)) return true;
  const base = await mirror.mergeBase(commit, other);
  if (!base) return false;
  const { tree, conflicts } = await mirror.merge({ ours: commit, theirs: other, base });
  return conflicts.length === 0 && tree === (await mirror.treeOf(commit));
}

/** A record that is gone is no edit: the journal has it either way. */
async function readPrd({ mirror }: Pass, job: MutableJob, commit: string): Promise<Problem[]> {
  const { prd, issue } = job.ledger;
  const path = recordPaths.prd(issue);
  const bytes = await mirror.read(commit, path, LIMITS.prdBytes);
  if (!prd || !bytes) return [];
  const parsed = parsePrd(path, bytes);
  if (!parsed.ok) return parsed.problems;

  const text = parsed.value.trim();
  const written = parsePrd(path, Buffer.from(prd.text));
  if (written.ok && written.value.trim() === text) return [];
  record(job, { type: 'prd-drafted', author: 'person', inputs: prd.inputs, title: prd.title, text, answers: [] });
  return [];
}

async function readPlan(pass: Pass, job: MutableJob, commit: string): Promise<Problem[]> {
  const { ledger } = job;
  const folder = recordsOf(ledger.issue);
  const contracts = recordPaths.contracts(ledger.issue);
  const files = await pass.mirror.list(commit, folder);
  if (!ledger.planDraft || !files.some((file) => file.startsWith(`${contracts}/`))) return [];

  const { sprints: _, ...drafted } = ledger.planDraft.plan;
  const path = files.find((file) => /^plan\.ya?ml$/i.test(file.slice(folder.length + 1)));
  const bytes = path && (await pass.mirror.read(commit, path, LIMITS.configBytes));
  const rest = path && bytes ? parsePlanFile(path, bytes) : { ok: true as const, value: drafted };
  if (!rest.ok) return rest.problems;

  const written = await readContracts(pass, commit, contracts, rest.value, (plan) => keepingLanded(ledger, plan));
  if (!written.ok) return written.problems;
  if (keyOf(written.value.plan) === keyOf(ledger.planDraft.plan)) return [];
  record(job, { type: 'plan-drafted', author: 'person', inputs: planInputs(ledger), ...written.value, answers: [] });
  return [];
}
