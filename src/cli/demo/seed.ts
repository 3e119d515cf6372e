import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { git } from '../../git/git.ts';
import { Config } from '../../schema/config.ts';
import { CONFIG_PATHS } from '../../schema/names.ts';
import { packagePath } from '../../schema/package.ts';
import type { Tools } from './tools.ts';

const MANIFEST = { name: 'moon', version: '0.0.0', private: true, type: 'module', scripts: { test: 'node --test' } };
const AUTHOR = ['-c', 'user.name=Slipway demo', '-c', 'user.email=demo@slipway.invalid'];

/** Makes a repository with no code, whose agent is the scripted one. */
export async function seedRepository(cwd: string, { sandbox, browser }: Tools): Promise<Config> {
  const agent = [process.execPath, packagePath('demo', 'agent.mjs'), ...(browser ? [] : ['--no-landing-page'])];
  const settings = { engine: { command: agent }, commands: MANIFEST.scripts, sandbox: { enabled: sandbox } };
  const files = { [CONFIG_PATHS[0]]: stringify(settings), 'package.json': `${JSON.stringify(MANIFEST, null, 2)}\n` };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  await git(['init', '--initial-branch=main'], { cwd });
  await git(['add', '.'], { cwd });
  await git([...AUTHOR, 'commit', '--message=Start'], { cwd });
  return Config.parse(settings);
}
