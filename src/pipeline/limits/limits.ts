import { wallClock } from './clock.ts';
import type { Limit } from './limit.ts';
import { judgeOutOfAllowance, lostThreeTimes, malformedTwice, timedOutTwice } from './mishaps.ts';
import { attempts, fixRounds, identicalCandidate, redTwice, revisions, sameFinding } from './progress.ts';
import { spendAlarm, spendStop } from './spend.ts';

/** When several trip at once, the first names the hold, so the more telling come first. */
const LIMITS: Limit[] = [
  spendStop,
  spendAlarm,
  wallClock,
  identicalCandidate,
  malformedTwice,
  timedOutTwice,
  lostThreeTimes,
  judgeOutOfAllowance,
  redTwice,
  sameFinding,
  fixRounds,
  revisions,
  attempts,
];

export const firstLimit: Limit = (request, job) => {
  for (const limit of LIMITS) {
    const tripped = limit(request, job);
    if (tripped) return tripped;
  }
  return undefined;
};
