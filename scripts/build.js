// Builds the command line into dist/ and the Action into action/action.yml and action/dist/.
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';
import { parseDocument } from 'yaml';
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
    // Of @actions/github, the Action uses `context`, and not the API client.
    onResolve({ filter: /^\.\/utils\.js$/ }, ({ path, importer }) =>
      importer.endsWith('@actions/github/lib/github.js') ? { path, namespace: 'uncalled' } : undefined,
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

/** The Action's manifest, with an input for each engine's secrets. */
async function actionManifest() {
  const [table] = (await build({ ...shared, entryPoints: ['src/schema/engine.ts'] })).outputFiles;
  const { ENGINES, inputFor } = await import(`data:text/javascript,${encodeURIComponent(table.text)}`);
  const manifest = parseDocument(await readFile('action/src/action.yml', 'utf8'));
  for (const { name, secrets } of Object.values(ENGINES)) {
    for (const [index, secret] of secrets.entries()) {
      const condition = index > 0 ? `, if ${inputFor(secrets[index - 1])} is empty` : '';
      manifest.setIn(['inputs', inputFor(secret), 'description'], `For the ${name} engine${condition}.`);
    }
  }
  return { path: resolve('action/action.yml'), contents: manifest.toString({ lineWidth: 0 }), mode: 0o644 };
}

const outputs = (await Promise.all(targets.map((target) => build(target)))).flatMap(({ outputFiles }) => outputFiles);
for (const { path, contents, mode = 0o755 } of [...outputs, await actionManifest()]) {
  // Renamed into place, so that a running Slipway never reads half a file.
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}`, contents, { mode });
  await rename(`${path}.${process.pid}`, path);
}

// Chunks are named by their content, so earlier builds leave some behind.
const chunks = (await readdir('dist')).filter((name) => name.endsWith('.js')).map((name) => resolve('dist', name));
for (const chunk of chunks) if (!outputs.some(({ path }) => path === chunk)) await rm(chunk, { force: true });
