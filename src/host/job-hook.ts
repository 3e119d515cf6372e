import { readFileSync } from 'node:fs';
import { JOB_HOOK } from '../schema/installed.ts';
import { packagePath } from '../schema/package.ts';
import type { Step } from './steps.ts';

// Renamed into place, since a job that started meanwhile would pass an empty script.
const WRITE = 'umask 022 && mkdir -p "${0%/*}" && cat >"$0.$$" && mv -f "$0.$$" "$0"';

/** As root, in a folder of root's, so that the runner's account can neither change nor replace it. */
export const installHookStep = (path = JOB_HOOK.path): Step => ({
  title: `Install ${path}, which refuses any job but Slipway's`,
  run: ['sudo', 'sh', '-c', WRITE, path],
  input: readFileSync(packagePath('templates/job-started.sh'), 'utf8'),
});
