import type { Job } from '../job.ts';
import type { Request } from '../request.ts';
import type { Hold } from '../waits.ts';
import { wallClock } from './clock.ts';
import type { Limit } from './limit.ts';
import { judgeOutOfAllowance, lostThreeTimes, malformedTwice, timedOutTwice, usageLimitStays } from './mishaps.ts';
import { attempts, fixRounds, identicalCandidate, redTwice, revisions, sameFinding } from './progress.ts';
import { spendAlarm, spendStop } from './spend.ts';

/** When several trip at once, the first names the hold, so causes come before the spend and time that they used up. */
const LIMITS: Limit[] = [
  identicalCandidate,
  malformedTwice,
  timedOutTwice,
  lostThreeTimes,
  usageLimitStays,
  judgeOutOfAllowance,
  redTwice,
  sameFinding,
  fixRounds,
  revisions,
  attempts,
  spendStop,
  spendAlarm,
  wallClock,
];

export function firstLimit(requests: Request[], job: Job): Hold | undefined {
  const limited = requests.filter(({ task }) => task.id !== 'doctor');
  for (const limit of LIMITS) {
    for (const request of limited) {
      const tripped = limit(request, job);
      if (tripped) return tripped;
    }
  }
  return undefined;
}
