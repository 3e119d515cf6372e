import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { keyOf } from '../../schema/hash.ts';
import { pathsNamed } from '../../toolchains/common/names.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import { askTool } from '../processes/tool.ts';
import { withoutCredentials } from '../start/credentials.ts';
import type { Cache } from '../workspace/cache.ts';

/** Where the account's package managers download from, and the variables that tell them so under a scratch home. */
const Registries = z.object({ hosts: z.array(z.string()), env: z.record(z.string(), z.string()) });
export type Registries = z.infer<typeof Registries>;

const MANAGERS = fromToolchains(({ sandbox }) => sandbox?.registries);
const SETTING = pathsNamed(['PATH', ...MANAGERS.flatMap(({ variables }) => variables)], 'i');

/** Asks the package managers. They take a while to answer, so the answer is kept for the hour. */
export async function registriesOf(env: NodeJS.ProcessEnv, cache: Cache): Promise<Registries> {
  const settings = Object.entries(env).filter(([name]) => SETTING.test(name));
  const key = keyOf(settings, new Date().toISOString().slice(0, 13));
  const entry =
    (await cache.find('registries', key)) ??
    (await cache.put('registries', key, async (folder) => {
      await writeFile(join(folder, 'answer.json'), JSON.stringify(await askAll(env, folder)));
    }));
  return Registries.parse(JSON.parse(await readFile(join(entry, 'answer.json'), 'utf8')));
}

async function askAll(env: NodeJS.ProcessEnv, emptyFolder: string): Promise<Registries> {
  // Corepack would otherwise download a Yarn that is not installed.
  const options = { cwd: emptyFolder, env: { ...withoutCredentials(env), COREPACK_ENABLE_NETWORK: '0' } };
  const ask = async (program: string, ...args: string[]) => (await askTool(program, args, options))?.split('\n') ?? [];
  const answers = await Promise.all(MANAGERS.map((manager) => manager.find(ask, env)));
  const urls = answers.flatMap((answer) => answer.urls).filter((url) => URL.canParse(url));
  const variables = answers.flatMap((answer) => Object.entries(answer.env));
  return {
    hosts: [...new Set(urls.map((url) => new URL(url).host).filter(Boolean))],
    env: Object.fromEntries(variables.flatMap(([name, value]) => (value ? [[name, withoutLogin(value)]] : []))),
  };
}

const withoutLogin = (urls: string) => urls.replaceAll(/\/\/[^/\s]*@/g, '//');
