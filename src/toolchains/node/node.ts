import type { Snapshot } from '../../schema/change.ts';
import { parseJson, textAt, textOf } from '../common/manifests.ts';
import { placeStating, versionFile, type StatedVersion } from '../common/versions.ts';
import type { Registry, Toolchain } from '../toolchain.ts';
import { detectNode } from './detect.ts';
import { nodeTests } from './tests.ts';

const NPM_FIELDS = [['version'], ['packages', '', 'version']];

const jsonVersion = (text: string) => textAt(parseJson(text), 'version');
const publicVersion = (text: string) => (/"private": *true/.test(text) ? undefined : jsonVersion(text));

async function inNpmLocks(tree: Snapshot): Promise<StatedVersion[]> {
  const found: StatedVersion[] = [];
  for (const file of ['package-lock.json', 'npm-shrinkwrap.json']) {
    const text = await textOf(tree, file);
    for (const field of NPM_FIELDS) {
      const read = (json: string) => textAt(parseJson(json), ...field);
      const version = read(text);
      if (version) found.push({ file, version, ...placeStating(text, version, read) });
    }
  }
  return found;
}

const npmRegistry: Registry = {
  variables: ['npm_config_registry'],
  async find(ask) {
    const [url = ''] = await ask('npm', 'config', 'get', 'registry');
    return {
      urls: [url],
      env: { npm_config_registry: url, YARN_NPM_REGISTRY_SERVER: url, COREPACK_NPM_REGISTRY: url },
    };
  },
};

/** Yarn 1 and its successors name the setting differently. Their lockfiles may name a host that npm does not use. */
const yarnRegistry: Registry = {
  variables: ['YARN_*'],
  async find(ask) {
    const answers = await Promise.all(
      ['registry', 'npmRegistryServer'].map((name) => ask('yarn', 'config', 'get', name)),
    );
    return { urls: answers.flat(), env: {} };
  },
};

export const node: Toolchain = {
  extensions: ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx', 'vue', 'svelte', 'astro'],
  manifests: ['package.json', 'deno.json', 'deno.jsonc'],
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'],
  detect: detectNode,
  versions: {
    sources: [
      { path: /^package\.json$/, rank: 1, read: publicVersion, locked: inNpmLocks },
      versionFile('[cm]?[jt]s'),
      { path: /^package\.json$/, rank: 9, read: jsonVersion },
    ],
    reflowed: {
      'package.json': parseJson,
      'package-lock.json': parseJson,
      'npm-shrinkwrap.json': parseJson,
      'deno.json': parseJson,
    },
    projectName: async (tree) => textAt(parseJson(await textOf(tree, 'package.json')), 'name'),
  },
  tests: nodeTests,
  downloads: {
    folders: [
      '.npm/_cacache',
      '.local/share/pnpm/store',
      'Library/pnpm/store',
      '.yarn/berry/cache',
      '.bun/install/cache',
    ],
    settings: ['pnpm-workspace.yaml', '.npmrc', '.yarnrc.yml'],
  },
  clutter: { always: ['node_modules', '.pnpm-store/', '.turbo/', '.parcel-cache/', '.next/', '.nyc_output/'] },
  sandbox: {
    paths: { NVM_DIR: '.nvm', VOLTA_HOME: '.volta', FNM_DIR: '.local/share/fnm', NODE_EXTRA_CA_CERTS: undefined },
    registries: [npmRegistry, yarnRegistry],
    trials: [
      {
        name: 'npm download',
        installed: ['npm', '--version'],
        script: 'npm pack ms@2.1.3 --fetch-retries=0 --no-update-notifier',
      },
    ],
  },
  missing: {
    // In the words of npm and pnpm, Yarn, and Bun.
    script:
      /(?:Missing script: "?|Command "(?=[^"\s]+" not found)|find a script named "|Script not found ")(?<name>[^"'\s]+)/,
    file: /Cannot find module '(?<name>[^'\s:]+)/,
    manifest: /Could not read (?<name>package\.json)/i,
    program: /could not determine executable/,
  },
};
