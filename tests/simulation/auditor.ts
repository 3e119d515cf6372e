import { apply, fold } from '../../src/pipeline/fold/fold.ts';
import { emptyLedger, type Ledger } from '../../src/pipeline/ledger/ledger.ts';
import { judgesOf } from '../../src/pipeline/tasks/sprint.ts';
import type { Contract } from '../../src/schema/contract.ts';
import { Fact, type FactOf } from '../../src/schema/fact.ts';
import { keyOf } from '../../src/schema/hash.ts';
import { writesFiles } from '../../src/schema/role.ts';
import { sprintOf } from '../../src/schema/task.ts';
import type { Ticket } from '../../src/schema/work.ts';
import { isRed } from './agents.ts';
import { insist } from './invariants.ts';
import type { Played, World } from './world.ts';

/** Reads a job's journal as it would be read from disk, and checks each fact against those before it. */
export class Auditor {
  ledger: Ledger;
  #world: World;
  #job: Played;
  #approvedPrd?: string;
  #approvedContracts = new Map<string, Contract>();
  /** The attempts that each task has made since a person last stepped in. */
  #attempts = new Map<string, Set<number>>();
  /** What each producer left last, until it lands or is merged anew. */
  #work = new Map<string, string[]>();
  #costs = new Map<string, number>();
  #facts: Fact[] = [];

  constructor(world: World, job: Played) {
    this.#world = world;
    this.#job = job;
    this.ledger = emptyLedger(job.ledger.issue);
  }

  catchUp() {
    for (const written of this.#job.unsaved.slice(this.ledger.seq)) {
      const fact = Fact.parse(JSON.parse(JSON.stringify(written)));
      this.#audit(fact);
      apply(this.ledger, fact);
      this.#facts.push(fact);
    }
    const spentUsd = [...this.#costs.values()].reduce((sum, cost) => sum + cost, 0);
    insist(Math.abs(spentUsd - this.ledger.spentUsd) < 1e-4, 'every order is paid for once');
  }

  /** The App loses its memory. */
  restart() {
    this.catchUp();
    insist(isSame(this.ledger, this.#job.ledger), 'a restart changes nothing');
    this.#job.ledger = fold(this.ledger.issue, this.#facts);
  }

  #audit(fact: Fact) {
    const { ledger } = this;
    const { git } = this.#world;
    switch (fact.type) {
      case 'ordered':
        return this.#auditOrder(fact.ticket);
      case 'closed':
        this.#costs.set(fact.order, fact.costUsd).delete(fact.replays ?? '');
        return;
      case 'produced':
        // A person has merged the default branch in while it worked.
        if (fact.task === 'sync' && !ledger.tasks.get('sync')?.round) return;
        this.#work.set(fact.task, [...(this.#work.get(fact.task) ?? []), fact.commit]);
        return;
      case 'proposed': {
        const { commit: kept } = fact.candidate;
        // Work that the head turns out to have already leaves no commit of its own.
        const isThere = (commit) => git.code(kept) === git.merge(kept, commit, git.parents(commit)[0]).code;
        const work = this.#work.get(fact.task) ?? [];
        const missing = work.filter((commit) => !git.isMadeFrom(kept, commit));
        insist(missing.length === 0 || isThere(missing.at(-1)), 'no finished work is lost', fact.task);
        if (missing.length > 0) this.#work.delete(fact.task);
        return;
      }
      case 'abandoned': {
        const filesOf = (contract: Contract) => contract.deliverables.map(({ file }) => file);
        const old = filesOf(this.#approvedContracts.get(ledger.tasks.get(fact.task)!.candidate!.inputs)!);
        const now = filesOf(ledger.plan!.sprints.find(({ sprint }) => fact.task === `sprint:${sprint}`)!);
        insist(!old.some((file) => now.includes(file)), 'no finished work is lost', 'its files are still wanted');
        return this.#work.delete(fact.task);
      }
      case 'proved':
        if (fact.evidence.proof === 'approval') this.#auditApproval(fact);
        return;
      case 'landed':
        return this.#auditLanding(fact);
      case 'moved':
        insist(git.contains(fact.commit, ledger.head.commit), 'a push is never overwritten');
        if (fact.by === 'person' || fact.code === ledger.head.code) return;
        insist(fact.by === 'landing' && !isRed(git.files(fact.commit)), 'the head only moves to green code');
        insist(this.#passed('checks', fact.code), 'the head only moves to green code', 'nobody checked it');
        return;
      case 'caught-up':
        this.#work.delete('sync');
        return this.#attempts.delete('sync');
      case 'excused':
      case 'superseded':
      case 'rerouted':
      case 'reset':
      case 'revised':
      case 'decided':
        return this.#attempts.clear();
      case 'prd-drafted':
      case 'plan-drafted':
        return fact.author === 'person' && this.#attempts.clear();
    }
  }

  #auditOrder({ task, key, role, attempt, allowanceUsd, from, inputs }: Ticket) {
    const { ledger } = this;
    const { config } = this.#job;
    if (task === 'doctor') return;
    const isStopped = [...ledger.waits.values()].some(
      (wait) => ['hold', 'pause'].includes(wait.kind) && (wait.task ?? task) === task,
    );
    const isForRelease = task === 'merge-check' && ledger.end?.how === 'shipped';
    insist(isForRelease || (!ledger.end && !isStopped), 'a job that is stopped orders nothing', task);

    const promised = [...ledger.open.values()].reduce((sum, order) => sum + order.allowanceUsd, allowanceUsd);
    const stop = ledger.budget?.stop ?? config.budget.stop;
    insist(
      !role || (allowanceUsd > 0 && ledger.spentUsd + promised <= stop + 1e-6),
      'allowances plus spend stay within the stop',
    );
    insist(!key || ledger.evidence.get(key)?.verdict !== 'PASS', 'nothing is paid for twice', task);
    if (ledger.route === 'eval') return insist(key, 'eval builds nothing');

    if (task === 'plan' && ledger.route === 'prd')
      insist(this.#approvedPrd === ledger.prd?.text, 'no gate is skipped', 'PRD');
    if (role && writesFiles(role) && ledger.route !== 'docs' && task !== 'sync')
      insist(this.#approvedContracts.size > 0, 'no gate is skipped', 'plan');
    if (sprintOf(task)) {
      const contract = this.#approvedContracts.get(inputs);
      insist(contract, 'no gate is skipped', `${task} is not as approved`);
      insist(
        contract.needs.every((need) => from.after.includes(need)),
        'dependencies are respected',
        task,
      );
    }
    if (key) return;
    const attempts = (this.#attempts.get(task) ?? new Set()).add(attempt);
    this.#attempts.set(task, attempts);
    insist(attempts.size <= config.loops, 'attempts stay within their cap', task);
  }

  #auditApproval({ evidence: { task, by } }: FactOf<'proved'>) {
    const { ledger } = this;
    const { gates } = this.#job.config;
    const isOpen = [...ledger.waits.values()].some((wait) => wait.kind === 'gate' && wait.gate === task);
    const isApprover = by === 'owner' || (by === 'writer' && gates.approvers.length === 0);
    insist(by ? isOpen && isApprover : gates[task] === 'notify', 'no gate is skipped', `${task} by ${by}`);
    if (task === 'prd') this.#approvedPrd = ledger.prd?.text;
    if (task === 'plan')
      for (const each of ledger.planDraft!.plan.sprints) this.#approvedContracts.set(keyOf(each), each);
  }

  #auditLanding({ task, contract }: FactOf<'landed'>) {
    const { code, touched, files } = this.ledger.tasks.get(task)!.candidate!;
    const judges = contract ? judgesOf(contract).map(({ role }) => role) : task === 'docs' ? ['design-evaluator'] : [];
    // An empty diff has no design to grade, and a doc writer may have nothing to say.
    const isJudged =
      files.length === 0
        ? task === 'docs' || this.#passed('evaluator', code)
        : judges.every((role) => this.#passed(role, code)) &&
          (this.#passed('evaluator', code) || this.#passed('design-evaluator', code));
    insist(!touched || (isJudged && this.#passed('guards', code)), 'only judged work lands', task);
    this.#work.delete(task);
    if (task === 'sync') this.#attempts.delete(task);
  }

  #passed(name: string, code: string) {
    return this.ledger.history.some(
      ({ proof, verdict, commit }) => proof === name && verdict === 'PASS' && this.#world.git.code(commit) === code,
    );
  }
}

/** Deep equality, in which a field that is undefined is as good as missing. */
function isSame(a, b): boolean {
  if (a instanceof Map || a instanceof Set) return isSame([...a], [...b]);
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  return (
    Object.keys(a).every((key) => isSame(a[key], b[key])) &&
    Object.keys(b).every((key) => key in a || b[key] === undefined)
  );
}
