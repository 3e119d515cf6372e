import { setTimeout as sleep } from 'node:timers/promises';
import { parseLine } from '../../../src/journal/line.ts';
import { branchOf, journalPaths } from '../../../src/schema/names.ts';
import { Inbox } from './inbox.ts';

const GATES = ['prd', 'plan', 'ship'];
const ENDINGS = ['shipped', 'cancelled', 'merged-without-passing', 'evaluated'];
const POLL_MS = 40;
/** How long the journal may stand still: while the job rests, and while it works. */
const PATIENCE_MS = { resting: 20_000, working: 120_000 };

/** The upload is the last thing that a job does, and says much of no interest. */
const withoutUpload = (log) => log.split(/^.*Artifact name is valid/m)[0];

const restOf = (status) => status?.waitingFor ?? (ENDINGS.includes(status?.stage) ? status.stage : undefined);

/** One issue's trip down the line, as the people around it see it. Every action takes `{ as: login }`. */
export class Job {
  constructor(repo, issue) {
    Object.assign(this, { repo, issue, branch: branchOf(issue), inbox: new Inbox(this) });
  }

  // Looking.

  get status() {
    const text = this.repo.journalFile(journalPaths.status(this.issue));
    return text && JSON.parse(text);
  }

  /** The journal's facts: all, or those of one type. */
  facts(type) {
    const lines = this.repo.journalFile(journalPaths.facts(this.issue))?.trimEnd().split('\n') ?? [];
    return lines.flatMap((line) => parseLine(line)?.fact ?? []).filter((fact) => !type || fact.type === type);
  }

  /** The outcomes of proofs: all, or those of one kind, such as `guards` or `evaluator`. */
  evidence(proof) {
    return this.facts('proved').flatMap(({ evidence }) => (!proof || evidence.proof === proof ? [evidence] : []));
  }

  /** Every finding that was raised, once for each time. */
  findings() {
    return this.facts().flatMap((fact) => (fact.evidence ?? fact).findings ?? []);
  }

  get head() {
    return this.repo.git('rev-parse', this.branch);
  }

  file(path) {
    return this.repo.file(path, this.branch);
  }

  files() {
    return this.repo.files(this.branch);
  }

  async pull() {
    return this.repo.api(`GET /pulls/${await this.#pullNumber()}`);
  }

  /** The latest check run of each name on a commit. */
  async checks(commit = this.head) {
    return (await this.repo.api(`GET /commits/${commit}/check-runs?per_page=100`)).check_runs;
  }

  /** Everyone's comments on the issue and the pull request, oldest first. */
  async comments() {
    const places = [this.issue, this.status?.pullRequest].filter(Boolean);
    const lists = await Promise.all(places.map((on) => this.repo.api(`GET /issues/${on}/comments?per_page=100`)));
    return lists.flat().toSorted((a, b) => a.id - b.id);
  }

  // Waiting.

  /**
   * Waits for a `waitingFor` or a final stage, and resolves to the status. Or waits for a function of the status
   * to give something truthy, and resolves to that. Fails, with a report, once the job has come to rest elsewhere.
   */
  async until(goal, { patienceMs } = {}) {
    const reached = typeof goal === 'function' ? goal : (status) => restOf(status) === goal && status;
    let [seq, progress, movedAt] = [undefined, 0, Date.now()];
    for (;;) {
      const { status } = this;
      const outcome = status && (await reached(status));
      if (outcome) return outcome;
      this.repo.stack.assertSound();
      // An effect that is tried for ever renews its intent for ever, which is no progress.
      const made = status?.seq === seq ? progress : this.facts().filter(({ type }) => type !== 'intended').length;
      if (made !== progress) movedAt = Date.now();
      [seq, progress] = [status?.seq, made];
      if (Date.now() - movedAt > (patienceMs ?? PATIENCE_MS[restOf(status) ? 'resting' : 'working'])) {
        throw new Error(`#${this.issue} never reached ${String(goal)}.\n${await this.report()}`);
      }
      await sleep(POLL_MS);
    }
  }

  /** Like `until`, approving each gate on the way. For `shipped` it also merges. */
  async driveTo(goal) {
    const reached = typeof goal === 'function' ? goal : (status) => restOf(status) === goal && status;
    const isMine = ({ waitingFor }) => GATES.includes(waitingFor) || (waitingFor === 'merge' && goal === 'shipped');
    for (;;) {
      const step = async (status) => {
        const outcome = await reached(status);
        if (outcome) return { outcome };
        if (status.waitingFor === 'ship' && !['merge', 'shipped'].includes(goal)) {
          throw new Error(`#${this.issue} reached the ship gate, not ${String(goal)}.\n${await this.report()}`);
        }
        return isMine(status) && status;
      };
      const { outcome, waitingFor } = await this.until(Object.assign(step, { toString: () => String(goal) }));
      if (outcome) return outcome;
      await (waitingFor === 'merge' ? this.merge() : this.approve(waitingFor));
    }
  }

  /** Drives the job to a hold, and expects its comment. Resolves to the hold, with that as `comment`. */
  async held(rule) {
    const { holds } = await this.driveTo('hold');
    const hold = holds.find((each) => each.rule === rule);
    if (!hold) throw new Error(`#${this.issue} is held, but not by ${rule}.\n${await this.report()}`);
    const { wait } = this.facts('waiting').findLast((fact) => fact.wait.rule === rule);
    return { ...hold, task: wait.task, detail: wait.detail, comment: await this.inbox.next(`call:${wait.id}`) };
  }

  /** Expects Slipway's next comment, and resolves to its text. */
  reply() {
    return this.inbox.next();
  }

  /** Waits until a hold from `agents.hold()` has caught this many calls, approving gates. Resolves to the last. */
  caught(hold, count = 1) {
    return this.driveTo(() => hold.turns[count - 1]);
  }

  // Acting, without waiting for Slipway.

  comment(body, { as, on = this.issue } = {}) {
    return this.repo.api(`POST /issues/${on}/comments`, { body }, as);
  }

  /** `event` is APPROVE, REQUEST_CHANGES or COMMENT. `comments` are `{ path, line, body }`. */
  async review(event, { as, body, commit, comments } = {}) {
    const review = { event, body, commit_id: commit, comments };
    return this.repo.api(`POST /pulls/${await this.#pullNumber()}/reviews`, review, as);
  }

  // Acting, and waiting until the journal has taken it in.

  /** Writes a `/slipway` command. */
  async command(text, options) {
    const { id } = await this.comment(text, options);
    await this.until(() => this.facts('heard').some(({ comment }) => comment === id));
  }

  /** Waits for that gate, and approves it. */
  async approve(gate, options) {
    await this.until(gate);
    const approvals = () => this.evidence('approval').length + this.evidence('signoff').length;
    const before = approvals();
    const review = await this.review('APPROVE', options);
    await this.until(() => approvals() > before);
    return review;
  }

  /** Waits for that gate, and requests changes. */
  async requestChanges(gate, body, options) {
    await this.until(gate);
    const before = this.facts('revised').length;
    const review = await this.review('REQUEST_CHANGES', { body, ...options });
    await this.until(() => this.facts('revised').length > before);
    return review;
  }

  /** Pushes to the PR branch, and resolves to the commit. */
  async push(files, options) {
    const before = this.facts('moved').length;
    const commit = await this.repo.push(files, { branch: this.branch, ...options });
    await this.until(() => this.facts('moved').some(({ by }, index) => index >= before && by === 'person'));
    return commit;
  }

  async merge({ as, method = 'merge' } = {}) {
    const merged = await this.repo.api(`PUT /pulls/${await this.#pullNumber()}/merge`, { merge_method: method }, as);
    await this.until(({ stage }) => ENDINGS.includes(stage));
    return merged;
  }

  /** Where the job stands and how it got there. */
  async report() {
    const facts = this.facts().filter(({ type }) => !['intended', 'published', 'running', 'bound'].includes(type));
    const comments = await this.comments().catch(() => []);
    return [
      `Status: ${JSON.stringify(this.status)}`,
      ...facts.slice(-14).map((fact) => `Fact: ${JSON.stringify(fact).slice(0, fact.type === 'ordered' ? 260 : 900)}`),
      ...comments.slice(-3).map(({ user, body }) => `Comment by ${user.login}: ${body.slice(0, 900)}`),
      ...this.repo.stack
        .jobLogs()
        .slice(-2)
        .map((log) => `Job log:\n${withoutUpload(log).slice(-1200)}`),
    ].join('\n');
  }

  #pullNumber() {
    return this.until(({ pullRequest }) => pullRequest);
  }
}
