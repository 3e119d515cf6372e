import { LOST_PAUSE_MS } from '../pipeline/conclude/conclude.ts';
import type { AppSettings } from '../schema/app-settings.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

const REAL = {
  // Between passes.
  pollRuns: 5 * SECOND,
  pollPeople: 15 * SECOND,
  pollIdle: MINUTE,
  sweep: MINUTE,
  fullSweep: 15 * MINUTE,
  listRepositories: 5 * MINUTE,
  /** A repository without Slipway is looked at after each push that GitHub reports, and this often besides. */
  recheckDormant: 6 * 60 * MINUTE,
  firstRetry: 2 * SECOND,
  lastRetry: 5 * MINUTE,
  /** After this long without meeting the rate limit, meeting it is a new wait. */
  limitClears: MINUTE,

  /** An intent is its process's for this long. That process starts nothing in the second half. */
  intent: MINUTE,
  /** How long GitHub's reads may trail its writes before something counts as missing. */
  readLag: MINUTE,
  /** How long the API may take to admit to a merge that git shows. */
  mergeLag: 5 * MINUTE,
  /** How far GitHub's clock may be from ours. */
  clockSkew: 5 * MINUTE,

  // The watchdog.
  noteRunning: MINUTE,
  timeoutGrace: 5 * MINUTE,
  cancelGrace: 5 * MINUTE,
  /** GitHub has been known never to finish a run, even by force. */
  abandonRun: 30 * MINUTE,
  /** How long a run may outlast its only job. */
  runLag: 5 * MINUTE,
  /** GitHub should drop a job that has been queued for 24 hours. */
  longestQueue: 25 * 60 * MINUTE,
  /** A cancelled job's refused work waits this long for a `resume`. Its artifact lasts a day more. */
  keepRefused: 13 * 24 * 60 * MINUTE,
  lostPause: LOST_PAUSE_MS,

  /** The repository's own CI: a quick check may finish before a slower one has been created. */
  ciSettles: 10 * SECOND,
};

/** How long others are given: a runner to take an order, and CI to appear and to finish. */
const PATIENCE = { queued: 10 * MINUTE, ciAppears: 2 * MINUTE, ciFinishes: 60 * MINUTE };

export type Timing = typeof REAL & typeof PATIENCE;

const scaled = (times: Record<string, number>, scale: number) =>
  Object.entries(times).map(([name, ms]) => [name, ms * scale]);

/** A pass takes as long at any scale. An intent that lapsed before its push had ended would never be acted on. */
const SHORTEST_INTENT = 15 * SECOND;

export function timingFor({ timeScale, patienceScale = timeScale }: AppSettings): Timing {
  const timing = Object.fromEntries([...scaled(REAL, timeScale), ...scaled(PATIENCE, patienceScale)]) as Timing;
  return { ...timing, intent: Math.max(timing.intent, SHORTEST_INTENT) };
}

export const backoff = ({ firstRetry, lastRetry }: Timing, failures: number) =>
  Math.min(lastRetry, firstRetry * 2 ** (failures - 1));

export const ageOf = (time: string, now: Date) => now.getTime() - Date.parse(time);
