import { taskOf } from '../../schema/task.ts';
import type { Job } from '../ledger/job.ts';
import type { Hold } from '../ledger/waits.ts';
import type { OrderRequest } from '../orders/request.ts';
import { wallClock } from './clock.ts';
import {
  judgeOutOfAllowance,
  lostThreeTimes,
  malformedTwice,
  timedOutTwice,
  usageLimitStays,
} from './failed-orders.ts';
import { attempts, fixRounds, identicalCandidate, redTwice, revisions, sameFinding } from './no-progress.ts';
import type { StoppingRule } from './rule.ts';
import { spendAlarm, spendStop } from './spend.ts';

/** When several trip at once, the first names the hold, so causes come before the spend and time that they used up. */
const STOPPING_RULES: StoppingRule[] = [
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

export function firstHold(requests: OrderRequest[], job: Job): Hold | undefined {
  const limited = requests.filter(({ task }) => taskOf(task.id).runs !== 'apart');
  for (const limit of STOPPING_RULES) {
    for (const request of limited) {
      const tripped = limit(request, job);
      if (tripped) return tripped;
    }
  }
  return undefined;
}
