import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PROGRAMS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'];
const APPLICATIONS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** Chrome or Chromium: the one that CHROME_PATH names or, without that, the first one installed. */
export function findBrowser(env = process.env): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  return (env.CHROME_PATH ? [env.CHROME_PATH] : [...APPLICATIONS, ...onPath]).find((path) => existsSync(path));
}
