import { userInfo } from 'node:os';
import { packagePath } from '../schema/package.ts';
import type { Home } from './home.ts';
import type { Service } from './service.ts';

/** `brew upgrade` deletes `Cellar/<formula>/<version>`, and points `opt/<formula>` at the new one. */
const lasting = (paths: string) => paths.replaceAll(/\/Cellar\/([^/:]+)\/[^/:]+/g, '/opt/$1');

/** `slipway serve`, under the account that holds the App's key. Its secrets stay in that account's own files. */
export const appService = (home: Home, { execPath, env }: Pick<NodeJS.Process, 'execPath' | 'env'>): Service => ({
  name: 'slipway.app',
  account: userInfo().username,
  command: [lasting(execPath), lasting(packagePath('dist/slipway.js')), 'serve'],
  cwd: home.dir,
  env: { SLIPWAY_HOME: home.dir, PATH: lasting(env.PATH ?? '') },
  log: home.log,
});
