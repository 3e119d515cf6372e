import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const HEADLESS_SHELL = '/opt/slipway/browser/chrome-headless-shell';
const PROGRAMS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'];
const APPLICATIONS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** The browser that CHROME_PATH names. Without that, the one from `slipway runner`, or else any Chrome or Chromium. */
export function findBrowser(env = process.env, installed = HEADLESS_SHELL): string | undefined {
  // It looks for its resources beside the path that it was started by.
  if (!env.CHROME_PATH && existsSync(installed)) return realpathSync(installed);
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  return (env.CHROME_PATH ? [env.CHROME_PATH] : [...APPLICATIONS, ...onPath]).find((path) => existsSync(path));
}
