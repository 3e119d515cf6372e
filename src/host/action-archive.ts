import { resolve } from 'node:path';
import { ACTION_DIR } from '../schema/installed.ts';
import { packagePath } from '../schema/package.ts';
import { VERSION } from '../schema/version.ts';
import type { Step } from './steps.ts';

/** This version's Action on a runner. Other versions lie beside it, for repositories that still ask for them. */
export const actionArchive = (env: NodeJS.ProcessEnv) =>
  resolve(env.SLIPWAY_ACTION_DIR || ACTION_DIR, `${VERSION}.tar`);

// Renamed into place, so that a job that starts meanwhile copies one whole Action. A running job has its own copy.
const PACK = 'umask 022 && mkdir -p "${0%/*}" && tar -cf "$0.$$" -C "$1" action.yml dist && mv -f "$0.$$" "$0"';

/** As root, and outside the folders of the runner's account, so that no agent can change what the next order runs. */
export const installActionStep = (archive: string): Step => ({
  title: `Install the Action as ${archive}`,
  run: ['sudo', 'sh', '-c', PACK, archive, packagePath('action')],
  fix: `If the Action is not built, run \`npm run build\` in ${packagePath()}.`,
});
