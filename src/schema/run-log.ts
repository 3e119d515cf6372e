/** What a run's log tells the App when no result arrives. */

const COST = 'Model cost of this run: $';
/** The Action starts every other line with a bar, so no command or agent can write this one. */
const COST_LINE = /^Model cost of this run: \$(\d+(?:\.\d+)?)$/;
const FAILURE = 'The run failed: ';

export const NO_SPACE = /\bENOSPC\b(?!.*watchers)|\bEDQUOT\b|no space left on device|disk quota exceeded/i;
const QUOTA_FULL = /artifact storage quota/i;
const FORBIDDEN_ACTION = /^##\[error\].* (is|are) not allowed /;
export const DISK_FULL = "The runner's disk is full. Free some space there.";

export const costLine = (costUsd: number) => `${COST}${costUsd.toFixed(6).replace(/\.?0+$/, '')}`;
export const failureLine = (message: string) => `${FAILURE}${message}`;

/** The cost is null unless the Action stated it. The log may be only an end, so its first line proves nothing. */
export function readRunLog(log: string) {
  const lines = log.split(/\r?\n/);
  const cost = lines.slice(1).flatMap((line) => COST_LINE.exec(line)?.[1] ?? []);
  // On a full disk the Action may not even start, and it is then the runner that says why.
  const failure =
    lines.findLast((line) => line.startsWith(`| ${FAILURE}`))?.slice(FAILURE.length + 2) ??
    lines.find((line) => !line.startsWith('|') && (NO_SPACE.test(line) || FORBIDDEN_ACTION.test(line)));
  return {
    costUsd: cost.length === 1 ? Number(cost[0]) : null,
    failure: failure?.slice(0, 500),
    isDiskFull: NO_SPACE.test(failure ?? ''),
    isQuotaFull: QUOTA_FULL.test(failure ?? ''),
    isForbidden: FORBIDDEN_ACTION.test(failure ?? ''),
  };
}
