import type { Pull } from '../../github/pulls.ts';
import { foreignCheck } from '../../views/check-runs/required-check.ts';
import type { Pass } from '../context.ts';
import { issueOfPull, type ActivityCursor } from '../observe/activity.ts';
import { requiredCheckOn } from '../observe/integrity.ts';

/** A check belongs to a commit, so a second pull request from a job's commit must not turn that green. */
export const isForeign = ({ refs }: Pass, pull: Pull) =>
  !issueOfPull(pull) &&
  ![...refs].some(([ref, commit]) => commit === pull.headSha && /^refs\/(heads\/)?slipway\//.test(ref));

/** Other people's pull requests pass the required check, or requiring it would block them all. */
export async function passForeignPulls(pass: Pass, pulls: Pull[], cursor: ActivityCursor): Promise<void> {
  for (const pull of pulls) {
    const { state, headSha, updatedAt } = pull;
    if (state !== 'open' || !isForeign(pass, pull)) continue;
    const key = `foreign:${headSha}`;
    const isDue = !cursor.hasSeen(key) && !(await requiredCheckOn(pass, headSha));
    if (isDue) await pass.client.createCheck(headSha, foreignCheck());
    cursor.see(key, updatedAt);
  }
}
