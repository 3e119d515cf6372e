import type { Comment, Issue } from '../../github/issues.ts';
import type { Pull } from '../../github/pulls.ts';
import { BRANCH_PREFIX, LABEL } from '../../schema/names.ts';
import type { Pass } from '../context.ts';
import { readJob } from './catch-up.ts';

/** Reads trail writes, and clocks differ, so every look goes back this much further than the last. */
const OVERLAP_MS = 10 * 60_000;

/** What people have done lately. Three conditional requests, which cost nothing while nothing happens. */
export interface RecentActivity {
  since: string;
  thorough: boolean;
  issues: Issue[];
  pulls: Pull[];
  /** Oldest first. */
  comments: Comment[];
}

/** All that was heard about one job. */
export interface JobActivity {
  issue?: Issue;
  isJustOpened?: boolean;
  pull?: Pull;
  /** Comments that may hold a command. They are not parsed until their author is known to be a writer. */
  commands: Comment[];
}

const withOverlap = (time: number) => new Date(time - OVERLAP_MS).toISOString();

export const issueOfBranch = (branch: string) =>
  branch.startsWith(BRANCH_PREFIX) ? Number(branch.slice(BRANCH_PREFIX.length)) || undefined : undefined;

export const issueOfPull = ({ headRef, isFork }: Pull) => (isFork ? undefined : issueOfBranch(headRef));

/** Remembers how far a repository has been read. It is only a cache: after a restart, the journal says where to begin. */
export class ActivityCursor {
  /** What jobs could not take in when it was read. It waits here, so that the cursor need not. */
  backlog: ReadonlyMap<number, JobActivity> = new Map();
  #cursor?: number;
  #hasCaughtUp = false;
  /** Things already looked at, with when each last changed. A command that an edit adds to one does nothing. */
  #seen = new Map<string, string>();
  #seeing = new Map<string, string>();

  /** `thorough` also reads what has not changed lately, in case anything slipped past. */
  async read(pass: Pass, thorough: boolean): Promise<RecentActivity> {
    const { client, journal, now } = pass;
    this.#cursor ??= ((await journal.committedAt()) ?? now).getTime();
    this.#seeing = new Map();
    const since = withOverlap(this.#cursor);
    // The last process's backlog is gone, and the journal may have moved on without the jobs that it was for.
    const behind = this.#hasCaughtUp ? [] : pass.openJobs.all;
    const [issues, pulls, comments, labelled, open, own] = await Promise.all([
      client.issuesSince(since),
      client.pullsSince(since),
      client.commentsSince(since),
      thorough ? client.labelledIssues(LABEL) : [],
      thorough ? client.openPulls() : [],
      Promise.all(behind.map(({ ledger }) => readJob(pass, ledger, withOverlap(Date.parse(ledger.at ?? since))))),
    ]);
    const byId = new Map([...own.flatMap((job) => job.comments), ...comments].map((comment) => [comment.id, comment]));
    return {
      since,
      thorough,
      issues: this.#current('issue', [...labelled, ...issues, ...own.flatMap((job) => job.issues)]).filter(
        ({ isPull }) => !isPull,
      ),
      pulls: this.#current('pull', [...open, ...pulls, ...own.flatMap((job) => job.pulls)]),
      comments: [...byId.values()].sort((a, b) => a.id - b.id),
    };
  }

  hasSeen(key: string): boolean {
    return this.#seen.has(key);
  }

  /** It counts once the pass is saved. */
  see(key: string, changedAt: string): void {
    this.#seeing.set(key, changedAt);
  }

  /** Whether this is the first look at something. */
  isNew(key: string, changedAt: string): boolean {
    this.see(key, changedAt);
    return !this.hasSeen(key);
  }

  /** Called when all that was heard is in the journal, or else in `backlog`. */
  commit({ now }: Pass, backlog: ReadonlyMap<number, JobActivity>): void {
    this.backlog = backlog;
    this.#hasCaughtUp = true;
    this.#cursor = now.getTime();
    const horizon = new Date(this.#cursor - 2 * OVERLAP_MS).toISOString();
    this.#seen = new Map(
      [...this.#seen, ...this.#seeing].filter(([key, at]) => at >= horizon || this.#seeing.has(key)),
    );
  }

  /** Drops duplicates, and stale reads of what has been seen in a later state. */
  #current<T extends { number: number; updatedAt: string }>(kind: string, items: T[]): T[] {
    return [...new Map(items.map((item) => [item.number, item])).values()].filter(({ number, updatedAt }) => {
      const key = `${kind}:${number}`;
      if (updatedAt < (this.#seen.get(key) ?? '')) return false;
      this.#seeing.set(key, updatedAt);
      return true;
    });
  }
}
