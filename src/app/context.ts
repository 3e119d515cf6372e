import type { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Mirror, Remote } from '../git/mirror.ts';
import type { RepositoryClient } from '../github/client.ts';
import type { Identity } from '../github/github.ts';
import type { Journal } from '../journal/journal.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import type { Config } from '../schema/config.ts';
import type { Diagnosis } from '../schema/diagnosis.ts';
import type { OpenJobs } from './open-jobs.ts';
import type { Timing } from './timing.ts';

/** One repository, and the means of working on it. */
export interface RepoContext {
  client: RepositoryClient;
  mirror: Mirror;
  journal: Journal;
  identity: Identity;
  settings: AppSettings;
  timing: Timing;
  /** Tells this process's intents from another's. */
  processId: string;
  log: Logger;
  /** Comments that held no command when they were written, which only a webhook can tell. */
  nonCommandComments: LRUCache<number, true>;
  /** Runs the merges and releases of all jobs one at a time. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  diagnose(): Promise<Diagnosis[]>;
}

/** One trip round the loop. Nothing in it is true until its push succeeds. */
export interface Pass extends RepoContext {
  now: Date;
  remote: Remote;
  refs: Map<string, string>;
  /** The head of the default branch. */
  defaultHead: string;
  config: Config;
  /** Set while the configuration is invalid. `config` is then the defaults, and must decide nothing. */
  configProblems?: string;
  openJobs: OpenJobs;
  /** Files to write beside the facts: orders and their bindings. */
  files: Map<string, string | null>;
  /** The App's bot, as a commit names it. */
  author: string;
  /** Jobs whose last push GitHub refused, with its words. They take in no result, and are held in this pass. */
  refused: ReadonlyMap<number, string>;
  /** Jobs whose branch a rule protects from forced pushes. Their records are removed by a commit instead. */
  unforceable: ReadonlySet<number>;
  /** Jobs whose state on GitHub is in flux. They decide nothing until the next look. */
  unsettled: Set<number>;
  /** Jobs that have thrown. The rest of the pass leaves them out. */
  broken: Set<number>;
}
