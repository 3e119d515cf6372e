import { userInfo } from 'node:os';
import { packagePath } from '../schema/package.ts';
import type { Home } from './home.ts';
import type { Service } from './service.ts';

/** `slipway serve`, under the account that holds the App's key. Its secrets stay in that account's own files. */
export const appService = (home: Home): Service => ({
  name: 'slipway.app',
  account: userInfo().username,
  command: [process.execPath, packagePath('dist/slipway.js'), 'serve'],
  cwd: home.dir,
  env: { SLIPWAY_HOME: home.dir, PATH: process.env.PATH ?? '' },
  log: home.log,
  restart: true,
});
