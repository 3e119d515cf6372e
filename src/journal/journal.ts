import type { Repository } from '../git/repository.ts';
import { journalPaths } from '../schema/names.ts';
import { append, verify, type Chain } from './chain.ts';
import { issuesIn, isUnderWay, JOBS, OPEN, readLines } from './jobs.ts';
import { Seal } from './line.ts';
import { Witness } from './witness.ts';

export type Integrity = Chain['state'] | 'rewound';

export interface History {
  facts: unknown[];
  integrity: Integrity;
}

export interface JournalEntry {
  issue: number;
  facts: readonly object[];
  open: boolean;
  status?: object;
}

/** One job's file, and where it stood in the journal's tree. */
interface Page {
  issue: number;
  folder: string | undefined;
  file: string | undefined;
  text: string;
}

const FINISHED_JOBS_KEPT = 16;

/** The signed, append-only record of a repository's jobs, as of one commit. */
export class Journal {
  readonly #repository: Repository;
  readonly #sealOf: (issue: number) => Seal;
  readonly #witness = new Witness();
  readonly #histories = new Map<number, { file: string | undefined; chain: Chain; history: History }>();
  /** Each job's folder when it was last found intact. While that is unchanged, the job need not be looked at. */
  readonly #vouched = new Map<number, string>();
  /** Each unmarked job's folder when its facts were found to have ended. */
  readonly #ended = new Map<number, string | undefined>();
  #staged?: { commit: string; pages: Page[] };
  #tip: string | undefined;

  /** The first key signs. All of them verify. */
  constructor(repository: Repository, repositoryId: number, keys: readonly string[]) {
    this.#repository = repository;
    this.#sealOf = (issue) => new Seal(keys, repositoryId, issue);
  }

  get tip() {
    return this.#tip;
  }

  /** Points at what the remote holds: a fetched commit, or a staged one once it is pushed. */
  moveTo(commit: string | undefined): void {
    this.#tip = commit;
    const staged = this.#staged;
    if (!staged || staged.commit !== commit) return;
    this.#staged = undefined;
    for (const page of staged.pages) this.#take(page);
  }

  async committedAt(): Promise<Date | undefined> {
    return this.#tip === undefined ? undefined : (await this.#repository.objects.header(this.#tip)).committedAt;
  }

  issues(): Promise<number[]> {
    return this.#issuesIn(JOBS);
  }

  /**
   * Jobs marked open. Marks are not signed, so also those whose facts say that they are under way, and any that this
   * process knew and that have since been damaged or removed.
   */
  async openIssues(): Promise<number[]> {
    const open = new Set(await this.#issuesIn(OPEN));
    const folders = this.#tip === undefined ? undefined : await this.#repository.folder(this.#tip, JOBS);
    for (const issue of await this.issues()) {
      const folder = folders?.get(String(issue))?.id;
      if (open.has(issue) || this.#ended.get(issue) === folder) continue;
      if (isUnderWay(await this.#text(this.#tip, issue))) open.add(issue);
      else this.#ended.set(issue, folder);
    }
    for (const [issue, folder] of this.#vouched) {
      if (open.has(issue) || folders?.get(String(issue))?.id === folder) continue;
      if ((await this.read(issue)).integrity !== 'intact') open.add(issue);
    }
    const finished = [...this.#histories.keys()].filter((issue) => !open.has(issue));
    for (const issue of finished.slice(0, -FINISHED_JOBS_KEPT)) this.#histories.delete(issue);
    return [...open].sort((a, b) => a - b);
  }

  /** The same object for as long as the job's file is unchanged. */
  async read(issue: number): Promise<History> {
    const tip = this.#tip;
    const place = await this.#locate(tip, issue);
    const known = this.#histories.get(issue);
    if (known && known.file === place.file) return known.history;
    const text = await this.#text(tip, issue);
    // A read that a move overtook would look like a rewind.
    return tip === this.#tip ? this.#take({ ...place, text }) : this.read(issue);
  }

  /** Writes one commit on the tip, for the caller to push. Nothing in it counts until `moveTo` names it. */
  async stage(
    entries: readonly JournalEntry[],
    files: ReadonlyMap<string, string | null> = new Map(),
  ): Promise<string> {
    const tip = this.#tip;
    const edits = new Map(files);
    const texts = new Map<number, string>();
    for (const { issue, facts, open, status } of entries) {
      if ((await this.read(issue)).integrity === 'newer') {
        throw new Error(`The journal of #${issue} was written by a newer Slipway. Upgrade the App to continue it.`);
      }
      const text = append(texts.get(issue) ?? (await this.#text(tip, issue)), facts, this.#sealOf(issue));
      texts.set(issue, text);
      if (facts.length > 0) edits.set(journalPaths.facts(issue), text);
      if (status) edits.set(journalPaths.status(issue), `${JSON.stringify(status, null, 2)}\n`);
      edits.set(journalPaths.open(issue), open ? '' : null);
    }

    const tree = await this.#repository.edit(tip, edits);
    // No `#`: GitHub would link every journal commit from the issue.
    const message = texts.size > 0 ? `Record job ${[...texts.keys()].join(', ')}` : 'Record orders';
    const commit = await this.#repository.commit({ tree, parents: tip === undefined ? [] : [tip], message });
    const pages = [...texts].map(async ([issue, text]) => ({ ...(await this.#locate(commit, issue)), text }));
    this.#staged = { commit, pages: await Promise.all(pages) };
    return commit;
  }

  #take({ issue, folder, file, text }: Page): History {
    let known = this.#histories.get(issue);
    if (!known || known.file !== file) {
      const chain = verify(text, this.#sealOf(issue), known?.chain);
      const isRewound = chain.state === 'intact' && !this.#witness.admits(issue, chain, text);
      known = { file, chain, history: { facts: chain.facts, integrity: isRewound ? 'rewound' : chain.state } };
      this.#histories.delete(issue);
      this.#histories.set(issue, known);
    }
    if (known.history.integrity === 'intact' && folder) this.#vouched.set(issue, folder);
    return known.history;
  }

  async #locate(commit: string | undefined, issue: number) {
    const paths = [`${JOBS}/${issue}`, journalPaths.facts(issue)];
    const [folder, file] = commit === undefined ? [] : await this.#repository.idsOf(commit, paths);
    return { issue, folder, file };
  }

  async #text(commit: string | undefined, issue: number) {
    return commit === undefined ? '' : readLines(this.#repository, commit, issue);
  }

  async #issuesIn(folder: string) {
    return this.#tip === undefined ? [] : issuesIn(this.#repository, this.#tip, folder);
  }
}
