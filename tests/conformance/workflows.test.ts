import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { install } from '../../src/host/init/install.ts';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { packagePath } from '../../src/schema/package.ts';

const home = mkdtempSync(join(tmpdir(), 'slipway-linters-'));
beforeAll(() => install(home, {}));
afterAll(() => rmSync(home, { recursive: true }));

const WORKFLOWS = [
  join(home, WORKFLOW_PATH),
  ...readdirSync(packagePath('.github/workflows')).map((name) => `.github/workflows/${name}`),
];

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
