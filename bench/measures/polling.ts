import { setTimeout as sleep } from 'node:timers/promises';
import { byRoute, figure, times } from '../figures.ts';
import { withRig } from '../rig.ts';

const HOUR_MS = 60_000;
const timeScale = HOUR_MS / 3_600_000;

/** An hour in a minute. A token lasts 50 minutes and its ETags die with it, so the hour holds one renewal. */
export function polling({ sized }) {
  const repositories = sized(20);
  return withRig({ app: { webhookSecret: undefined, timeScale }, github: { timeScale } }, async (rig) => {
    for (const number of times(repositories - 1, Number)) await rig.addRepository(`idle-${number}`);
    await rig.restartApp();
    await rig.rest();

    const from = Date.now();
    rig.github.expireTokens();
    await sleep(HOUR_MS);
    // The 401 is how this token's end is announced. The App renews a real one before it expires.
    const all = rig.ours('rest', from).filter(({ status }) => status !== 401);
    const counted = all.filter(({ status }) => status !== 304);
    return [
      figure(`Polling ${repositories} idle repositories`, counted.length * (60 / 50), 'rate-limited calls an hour', {
        note: `and ${all.length - counted.length} replies of 304`,
        detail: byRoute(counted),
      }),
    ];
  });
}
