import type { Pull } from '../../github/pulls.ts';
import { foreignCheck } from '../../views/check-runs/required-check.ts';
import type { Pass } from '../context.ts';
import { issueOfPull, type ActivityCursor } from '../observe/activity.ts';
import { requiredCheckOn } from '../observe/integrity.ts';

/** Other people's pull requests pass the required check, or requiring it would block them all. */
export async function passForeignPulls(pass: Pass, pulls: Pull[], cursor: ActivityCursor): Promise<void> {
  // A check belongs to a commit, so a second pull request from a job's commit must not turn that green.
  const ours = new Set([...pass.refs].filter(([ref]) => /^refs\/(heads\/)?slipway\//.test(ref)).map(([, sha]) => sha));
  for (const pull of pulls) {
    const { state, headSha, updatedAt } = pull;
    if (state !== 'open' || issueOfPull(pull) || ours.has(headSha)) continue;
    const key = `foreign:${headSha}`;
    const isDue = !cursor.hasSeen(key) && !(await requiredCheckOn(pass, headSha));
    if (isDue) await pass.client.createCheck(headSha, foreignCheck());
    cursor.see(key, updatedAt);
  }
}
