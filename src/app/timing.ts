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
  firstRetry: 2 * SECOND,
  lastRetry: 5 * MINUTE,

  /** An intent is its process's for this long. That process starts nothing in the second half. */
  intent: MINUTE,
  /** How long GitHub's reads may trail its writes before something counts as missing. */
  readLag: 30 * SECOND,

  // The watchdog.
  noteRunning: MINUTE,
  queued: 10 * MINUTE,
  timeoutGrace: 5 * MINUTE,
  cancelGrace: 5 * MINUTE,

  // The repository's own CI.
  ciSettles: 10 * SECOND,
  ciAppears: 2 * MINUTE,
  ciFinishes: 60 * MINUTE,
};

export type Timing = typeof REAL;

export const timingAt = (scale: number) =>
  Object.fromEntries(Object.entries(REAL).map(([name, ms]) => [name, ms * scale])) as Timing;

export const backoff = ({ firstRetry, lastRetry }: Timing, failures: number) =>
  Math.min(lastRetry, firstRetry * 2 ** (failures - 1));

export const ageOf = (time: string, now: Date) => now.getTime() - Date.parse(time);
