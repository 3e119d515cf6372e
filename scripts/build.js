// Builds the command line into dist/ and the Action into action/dist/.
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';
import { checkSeatbelt } from './check-seatbelt.js';

await checkSeatbelt();

/** `import { z }` holds all of zod and its locales. As a namespace, only what is used is bundled. */
const onlyUsedZod = {
  name: 'only-used-zod',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    })),
};

/** Every order would load these and none calls them: the artifact client needs them only to find and download. */
const UNCALLED = /^(@actions\/github|@octokit\/|undici$|unzip-stream$)/;
const withoutUncalled = {
  name: 'without-uncalled',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: UNCALLED }, ({ path, importer }) =>
      importer.includes('node_modules') ? { path, namespace: 'uncalled' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'uncalled' }, () => ({ contents: 'module.exports = {}' }));
  },
};

const shared = { bundle: true, platform: 'node', format: 'esm', target: 'node20', write: false };
const standalone = {
  ...shared,
  minify: true,
  plugins: [onlyUsedZod, withoutUncalled],
  // Bundled CommonJS dependencies call require().
  banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
};

const targets = [
  // Split, so that each command loads only what it uses.
  { ...shared, entryPoints: { slipway: 'src/cli/main.ts' }, outdir: 'dist', splitting: true, packages: 'external' },
  { ...standalone, entryPoints: ['action/src/main.ts'], outfile: 'action/dist/index.mjs' },
  { ...standalone, entryPoints: ['action/src/order.ts'], outfile: 'action/dist/order.mjs' },
  { ...standalone, entryPoints: ['action/src/browser.ts'], outfile: 'action/dist/browser.mjs' },
];

const outputs = (await Promise.all(targets.map((target) => build(target)))).flatMap(({ outputFiles }) => outputFiles);
for (const { path, contents } of outputs) {
  // Renamed into place, so that a running Slipway never reads half a file.
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}`, contents, { mode: 0o755 });
  await rename(`${path}.${process.pid}`, path);
}

// Chunks are named by their content, so earlier builds leave some behind.
const chunks = (await readdir('dist')).filter((name) => name.endsWith('.js')).map((name) => resolve('dist', name));
for (const chunk of chunks) if (!outputs.some(({ path }) => path === chunk)) await rm(chunk, { force: true });
