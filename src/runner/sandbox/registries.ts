import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { keyOf } from '../../schema/hash.ts';
import { askTool } from '../processes/tool.ts';
import { withoutCredentials } from '../start/credentials.ts';
import type { Cache } from '../workspace/cache.ts';

/** Where the account's package managers download from, and the variables that tell them so under a scratch home. */
const Registries = z.object({ hosts: z.array(z.string()), env: z.record(z.string(), z.string()) });
export type Registries = z.infer<typeof Registries>;

type Ask = (program: string, ...args: string[]) => Promise<string[]>;
type Manager = (
  ask: Ask,
  env: NodeJS.ProcessEnv,
) => Promise<{ urls: string[]; env: Record<string, string | undefined> }>;

const PIP_QUESTION = `
from pip._internal.configuration import Configuration
from pip._internal.models.index import PyPI
config = Configuration(isolated=False)
config.load()
def ask(name):
    for section in (":env:", "install", "global"):
        try: return " ".join(config.get_value(section + "." + name).split())
        except Exception: pass
    return ""
index = ask("index-url") or PyPI.simple_url
print(index, ask("extra-index-url"), "https://" + PyPI.file_storage_domain if PyPI.netloc in index else "", sep="\\n")`;

const npm: Manager = async (ask) => {
  const [url = ''] = await ask('npm', 'config', 'get', 'registry');
  return { urls: [url], env: { npm_config_registry: url, YARN_NPM_REGISTRY_SERVER: url, COREPACK_NPM_REGISTRY: url } };
};

/** Yarn 1 and its successors name the setting differently. Their lockfiles may name a host that npm does not use. */
const yarn: Manager = async (ask) => {
  const answers = await Promise.all(
    ['registry', 'npmRegistryServer'].map((name) => ask('yarn', 'config', 'get', name)),
  );
  return { urls: answers.flat(), env: {} };
};

const pip: Manager = async (ask, env) => {
  const [index = '', extra = '', files = ''] = await ask('python3', '-c', PIP_QUESTION);
  const uvIndex = env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? index;
  return {
    urls: [index, uvIndex, files, ...extra.split(' ')],
    env: { PIP_INDEX_URL: index, PIP_EXTRA_INDEX_URL: extra, UV_DEFAULT_INDEX: uvIndex },
  };
};

const go: Manager = async (ask) => {
  const [proxy = '', sums = ''] = await ask('go', 'env', 'GOPROXY', 'GOSUMDB');
  const sumsUrl = sums.includes('.') ? `https://${sums.split(/[+ ]/)[0]}` : '';
  return { urls: [...proxy.split(/[,|]/), sumsUrl], env: { GOPROXY: proxy, GOSUMDB: sums } };
};

/** Asks the package managers. They take a while to answer, so the answer is kept for the hour. */
export async function registriesOf(env: NodeJS.ProcessEnv, cache: Cache): Promise<Registries> {
  const settings = Object.entries(env).filter(([name]) =>
    /^(PATH|npm_config_registry|(PIP|UV|YARN)_.*|GOPROXY)$/i.test(name),
  );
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
  const ask: Ask = async (program, ...args) => (await askTool(program, args, options))?.split('\n') ?? [];
  const answers = await Promise.all([npm, yarn, pip, go].map((manager) => manager(ask, env)));
  const urls = answers.flatMap((answer) => answer.urls).filter((url) => URL.canParse(url));
  const variables = answers.flatMap((answer) => Object.entries(answer.env));
  return {
    hosts: [...new Set(urls.map((url) => new URL(url).host).filter(Boolean))],
    env: Object.fromEntries(variables.flatMap(([name, value]) => (value ? [[name, withoutLogin(value)]] : []))),
  };
}

const withoutLogin = (urls: string) => urls.replaceAll(/\/\/[^/\s]*@/g, '//');
