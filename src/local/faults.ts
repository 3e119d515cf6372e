import { createHash } from 'node:crypto';

/**
 * What can go wrong. A rate is a chance from 0 to 1. Faults of the API and of git strike the App and its runs,
 * never people, so that a test can always act and look.
 */
export const NO_FAULTS = {
  seed: 1,
  /** Narrows the faults of the API and of git to the routes that match, such as `POST …/dispatches` or `git push`. */
  only: undefined as RegExp | undefined,

  /** Rates. */
  dropWebhooks: 0,
  doubleWebhooks: 0,
  reorderWebhooks: 0,
  /** Rates of a 502 in place of the request, and of one after a write took effect. */
  failBefore: 0,
  failAfter: 0,
  /** Rate at which a read repeats a reply from the last minute. */
  staleReads: 0,
  /** Rate at which a pull request's `mergeable` is still being computed. */
  mergeableUnknown: 0,
  /** Rate at which a request meets a secondary limit, whatever came before it. */
  throttle: 0,
  /** Rate at which a runner dies within two seconds of taking a job. */
  killRunner: 0,
  /** Rate at which a job is cancelled without ever starting. */
  dropQueuedJobs: 0,

  /** Requests an hour. GitHub allows an installation 5,000. */
  primaryLimit: 1_000_000,
  /** Writes a minute. GitHub allows 80. */
  secondaryLimit: Infinity,
  tokenLifetimeMs: 3_600_000,
  latencyMs: 0,
  pickUpDelayMs: 0,

  /** `empty` is a 204 even when the run's details were asked for; `details` names the run even when they were not. */
  dispatchReply: 'as-asked' as 'as-asked' | 'empty' | 'details',
  artifactQuotaFull: false,
  /** The runners lack the Action, so each job fails at its first step. */
  actionMissing: false,
  lfsQuotaFull: false,
  workflowMissing: false,
  /** An approval's `commit_id` follows the head. */
  moveApprovals: false,
};
export type Faults = typeof NO_FAULTS;
export type Rate =
  | `${'drop' | 'double' | 'reorder'}Webhooks`
  | `fail${'Before' | 'After'}`
  | 'staleReads'
  | 'mergeableUnknown'
  | 'throttle'
  | 'killRunner'
  | 'dropQueuedJobs';

/** Seeded chance. Each fault has its own sequence, so switching one on does not move another's. */
export function diceFor(faults: Faults) {
  const throws = new Map<string, number>();
  const roll = (name: string) => {
    const count = (throws.get(name) ?? 0) + 1;
    throws.set(name, count);
    return createHash('sha256').update(`${faults.seed} ${name} ${count}`).digest().readUInt32BE() / 2 ** 32;
  };
  return { roll, strikes: (fault: Rate) => faults[fault] > 0 && roll(fault) < faults[fault] };
}
