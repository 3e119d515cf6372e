import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../src/schema/package.ts';

const WORKFLOWS = [
  'templates/workflow.yml',
  ...readdirSync(packagePath('.github/workflows')).map((name) => `.github/workflows/${name}`),
];

const home = mkdtempSync(join(tmpdir(), 'slipway-linters-'));
afterAll(() => rmSync(home, { recursive: true }));

async function lint(tool, ...args) {
  const options = { cwd: packagePath(), env: { HOME: home }, extendEnv: false, reject: false, all: true };
  const { exitCode, all } = await execa(packagePath('.tools/bin', tool), args, options);
  expect(exitCode, all).toBe(0);
}

test.each(WORKFLOWS)('actionlint passes %s', async (workflow) => {
  const config = join(home, 'actionlint.yml');
  writeFileSync(config, 'self-hosted-runner: { labels: [slipway] }\n');
  await lint('actionlint', '-config-file', config, workflow);
});

test.each(WORKFLOWS)('zizmor passes %s', (workflow) => lint('zizmor', '--offline', '--strict-collection', workflow));
