import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { detectCommands } from '../../src/host/init/detect-commands.ts';
import { ACTION_COPY, INSTALLED_PATH, WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { build, newcomer } from './cli.ts';

const CONFIG = '.github/slipway.yml';
const PINNED = `acme/slipway/action@${'a'.repeat(40)}`;

beforeAll(build);

async function project(files = {}) {
  const clone = newcomer().folder('clone');
  await clone.git('init');
  clone.write(files);
  const read = (path) => readFileSync(join(clone.cwd, path), 'utf8');
  return { ...clone, read, job: () => parse(read(WORKFLOW_PATH)).jobs.order };
}

test('a bare repository has nowhere to put the files', async () => {
  const bare = newcomer().folder('bare');
  await bare.git('init', '--bare');
  expect(await bare.slipway('init')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('working tree') });
  expect(existsSync(join(bare.cwd, '.github'))).toBe(false);
});

test('one commit holds everything, even where dist/ is ignored, and a second run changes nothing', async () => {
  const clone = await project({ '.gitignore': 'dist/\n', 'package.json': '{"scripts":{"test":"node --test"}}' });
  expect((await clone.slipway('init')).stdout).toContain('Next: run `slipway runner`');
  await clone.git('add', '.');
  await clone.git('commit', '-m', 'Add Slipway');

  expect((await clone.git('ls-files', '.github')).split('\n')).toEqual([
    '.github/ISSUE_TEMPLATE/concept.yml',
    ...['.gitattributes', '.gitignore', 'action.yml', 'dist/browser.mjs', 'dist/index.mjs'].map(
      (name) => `${ACTION_COPY}/${name}`,
    ),
    CONFIG,
    '.github/slipway/config.schema.json',
    INSTALLED_PATH,
    WORKFLOW_PATH,
  ]);
  expect(parse(clone.read(CONFIG))).toEqual({ commands: { setup: 'npm install', test: 'npm test' } });
  expect(clone.job()['runs-on']).toEqual(['self-hosted', 'macOS', 'slipway']);

  expect((await clone.slipway('init')).exitCode).toBe(0);
  expect(await clone.git('status', '--porcelain')).toBe('');
});

test("running it again applies new choices, remembers old ones and keeps a person's edits", async () => {
  const clone = await project();
  await clone.slipway('init', '--os', 'linux');
  const config = '\uFEFFsandbox: { env: [STRIPE_KEY] } # mine\r\n';
  const edited = clone.read(WORKFLOW_PATH).replace('name: Order', 'name: Ours').replaceAll('\n', '\r\n');
  clone.write({ [CONFIG]: config, [WORKFLOW_PATH]: edited });

  expect((await clone.slipway('init', '--action', PINNED)).exitCode).toBe(0);
  expect(clone.job()).toMatchObject({
    name: 'Ours',
    'runs-on': ['self-hosted', 'Linux', 'slipway'],
    steps: [{ uses: PINNED, env: { STRIPE_KEY: '${{ secrets.STRIPE_KEY || vars.STRIPE_KEY }}' } }],
  });
  expect(clone.read(WORKFLOW_PATH)).not.toMatch(/[^\r]\n/);
  expect(clone.read(CONFIG)).toBe(config);
  expect(existsSync(join(clone.cwd, ACTION_COPY))).toBe(false);
});

test('a conflict fails until it is settled, and is not raised again', async () => {
  const clone = await project();
  await clone.slipway('init');
  const mine = clone.read(WORKFLOW_PATH).replace('macOS', 'gpu');
  clone.write({ [WORKFLOW_PATH]: mine });

  expect((await clone.slipway('init', '--os', 'linux')).stderr).toContain(
    `conflict with Slipway's in ${WORKFLOW_PATH}`,
  );
  expect((await clone.slipway('init')).exitCode).toBe(1);
  clone.write({ [WORKFLOW_PATH]: mine });
  expect((await clone.slipway('init')).exitCode).toBe(0);
  expect(clone.read(WORKFLOW_PATH)).toBe(mine);
});

test.each([
  ['loop: 3', `${CONFIG}:1`],
  ['sandbox: { env: ["A }} ${{ github.token"] }', 'no Actions secret can be called'],
])('the configuration %s stops it before it writes a workflow', async (config, message) => {
  const clone = await project({ [CONFIG]: config });
  expect(await clone.slipway('init')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(clone.cwd, WORKFLOW_PATH))).toBe(false);
});

test.each([
  [{ 'package.json': '\uFEFF{"scripts":{"test":"x"}}', 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' }, undefined],
  [{ 'pyproject.toml': '', 'uv.lock': '' }, 'uv run --with pytest pytest'],
  [{ 'requirements.txt': '' }, '.venv/bin/python -m pytest'],
  [{ 'Cargo.toml': '', 'go.mod': '' }, 'cargo test && go test -v ./...'],
  [{ 'Package.swift': '' }, 'swift test --disable-sandbox'],
])('%j is tested by %s', (files, command) => {
  const { cwd, write } = newcomer().folder('project');
  write(files);
  expect(detectCommands(cwd).test).toBe(command);
});
