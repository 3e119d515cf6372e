import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, noContent } from '../../../src/local/api/reply.ts';
import { NO_FAULTS, type Faults } from '../../../src/local/faults.ts';

const STALE_FOR_MS = 60_000;
/** How long a reordered delivery lets others overtake it. */
const HELD_BACK_MS = 300;

/**
 * What can go wrong. A rate is a chance from 0 to 1. Faults of the API and of git strike the App and its runs,
 * never people, so that a test can always act and look.
 */
export const SWITCHES_OFF = {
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

  /** `empty` is a 204 even when the run's details were asked for. */
  dispatchReply: 'as-asked' as 'as-asked' | 'empty',
  artifactQuotaFull: false,
  /** The runners lack the Action, so each job fails at its first step. */
  actionMissing: false,
  lfsQuotaFull: false,
  workflowMissing: false,
  /** A workflow that can only be dispatched is unknown to Actions. */
  registersOnlyOnPush: false,
  /** What becomes of each new run. `forbidden` is by an Actions policy. */
  runFate: undefined as 'stays-queued' | 'forbidden' | undefined,
  /** An approval's `commit_id` follows the head. */
  moveApprovals: false,
};

/** Seeded chance. Each fault has its own sequence, so switching one on does not move another's. */
export function diceFor(switches) {
  const throws = new Map<string, number>();
  const roll = (name: string) => {
    const count = (throws.get(name) ?? 0) + 1;
    throws.set(name, count);
    return createHash('sha256').update(`${switches.seed} ${name} ${count}`).digest().readUInt32BE() / 2 ** 32;
  };
  // A switch that is `true` is a rate of 1.
  return { roll, strikes: (fault: string) => switches[fault] > 0 && roll(fault) < switches[fault] };
}

/** Makes the stand-in misbehave as `switches` say at each moment. */
export function faultsFor(switches, { strikes }, timeScale): Faults {
  const isExposed = ({ actor, route }) => actor.kind !== 'account' && (switches.only?.test(route) ?? true);

  /** A replica that lags: it may answer a read as it did a moment ago. */
  const recent = new Map();
  async function readFromReplica(key, read) {
    for (const [oldest, { until }] of recent) {
      if (until > Date.now()) break;
      recent.delete(oldest);
    }
    const earlier = recent.get(key);
    if (earlier && strikes('staleReads')) return earlier.reply;
    const reply = await read();
    recent.delete(key);
    if (switches.staleReads > 0) recent.set(key, { reply, until: Date.now() + STALE_FOR_MS * timeScale });
    return reply;
  }

  /** A server that is slow, and may fail before a request or, for a write, after it. */
  async function serveUnreliably({ writes, readKey }, serve) {
    if (switches.latencyMs > 0) await sleep(switches.latencyMs);
    if (strikes('failBefore')) throw new ApiError(502, 'Server Error');
    const reply = await (readKey ? readFromReplica(readKey, serve) : serve());
    if (writes && strikes('failAfter')) throw new ApiError(502, 'Server Error');
    return reply;
  }

  return {
    async serve(request, serve) {
      const { route } = request;
      if (switches.workflowMissing && route.includes('/actions/workflows/')) throw new ApiError(404, 'Not Found');
      if (switches.lfsQuotaFull && route === 'lfs upload')
        throw new ApiError(403, 'This repository exceeded its LFS budget.');
      const reply = await (isExposed(request) ? serveUnreliably(request, serve) : serve());
      const hidesRun = switches.dispatchReply === 'empty' && route.endsWith('/dispatches') && reply.status === 200;
      return hidesRun ? noContent : reply;
    },
    strikes,
    limitsOn: (request) =>
      isExposed(request)
        ? { perHour: switches.primaryLimit, writesPerMinute: switches.secondaryLimit, isThrottled: strikes('throttle') }
        : NO_FAULTS.limitsOn(request),
    deliveryDelaysMs() {
      const copies = strikes('dropWebhooks') ? 0 : strikes('doubleWebhooks') ? 2 : 1;
      return Array.from({ length: copies }, () => (strikes('reorderWebhooks') ? HELD_BACK_MS : 0));
    },
    pickUpDelayMs: () => switches.pickUpDelayMs,
    tokenLifetimeMs: () => switches.tokenLifetimeMs,
  };
}
