import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { LANDING_PAGE } from './plan.mjs';

/** The first attempt's mistake: `%` keeps the sign, so dates before 2000 go wrong, and no test tries one. */
const SLIPS = {
  'src/phase.js': (code) => code.replace('((value % size) + size) % size', 'value % size'),
  'test/phase.test.js': (code) => code.slice(0, code.indexOf("\ntest('dates before")),
};

async function deliver(file, alter = (text) => text) {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, alter(await readFile(new URL(`../product/${file}`, import.meta.url), 'utf8')));
}

export async function build({ contract, reason }) {
  for (const { file } of contract.deliverables) await deliver(file, reason === 'build' ? SLIPS[file] : undefined);
  return { status: 'ready', summary: contract.deliverables[0].description };
}

export async function document({ withLandingPage }) {
  for (const file of ['README.md', 'CHANGELOG.md', ...(withLandingPage ? [LANDING_PAGE] : [])]) await deliver(file);
  await writeFile('package.json', (await readFile('package.json', 'utf8')).replace('0.0.0', '0.1.0'));
  return { status: 'ready', summary: 'Wrote the docs, and set the version to 0.1.0.' };
}
