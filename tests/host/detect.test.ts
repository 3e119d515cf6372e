import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { detect } from '../../src/host/init/detect/detect.ts';
import { Worktree } from '../../src/host/init/worktree.ts';
import { newcomer } from './cli.ts';

const CI = '.github/workflows/ci.yml';
const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });
const steps = (...list) => ({ steps: list.map((step) => (typeof step === 'string' ? { run: step } : step)) });
const workflow = (job, rest = {}) => stringify({ on: ['pull_request'], jobs: { a: job }, ...rest });

function detectIn(files) {
  const { cwd, write } = newcomer().folder('project');
  write(files);
  if ('gradlew' in files) chmodSync(join(cwd, 'gradlew'), 0o755);
  const found = detect(new Worktree(cwd));
  return {
    ...found,
    commands: Object.fromEntries(
      found.chosen.filter(({ kind }) => kind !== 'check').map(({ kind, run }) => [kind, run]),
    ),
    checks: found.chosen.filter(({ kind }) => kind === 'check').map(({ run }) => run),
  };
}

const tested = manifest({ test: 'x' });
const members = { 'packages/a/package.json': manifest({ test: 'x' }, { name: 'a' }), 'packages/b/package.json': '{}' };
const root = (rest = {}) => ({ ...members, 'package.json': manifest({}, { workspaces: ['packages/*'], ...rest }) });

test.each([
  ['pnpm test', { 'package.json': `\uFEFF${tested}`, 'pnpm-lock.yaml': '' }],
  ['bun run test', { 'package.json': tested, 'bun.lock': '' }],
  ['bun run test', { 'package.json': tested, 'bun.lockb': '', 'yarn.lock': '' }],
  ['bun run test', { 'package.json': manifest({ test: 'bun test' }, { packageManager: 'bun@1' }), 'yarn.lock': '' }],
  [undefined, { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }],
  ['npm run test --workspaces --if-present', root()],
  [undefined, root({ workspaces: ['packages/*', '!packages/a'] })],
  ['pnpm --recursive run test', { ...members, 'package.json': '{}', 'pnpm-workspace.yaml': 'packages: [./**]\r\n' }],
  ["bun run --filter '*' test", root({ packageManager: 'bun@1' })],
  ['yarn workspace a run test', root({ packageManager: 'yarn@1', workspaces: { packages: ['packages/*'] } })],
  ['yarn workspaces foreach --all --topological-dev run test', root({ packageManager: 'yarn@4' })],
  ['uv run --with pytest pytest', { 'pyproject.toml': '', 'uv.lock': '' }],
  ['.venv/bin/python -m pytest', { 'requirements.txt': '' }],
  ['cargo test && go test -v ./...', { 'Cargo.toml': '', 'go.mod': '' }],
  ['cargo test --workspace', { 'Cargo.toml': '[workspace]' }],
  [
    'cargo test --workspace --exclude b',
    { 'Cargo.toml': '[workspace]', [CI]: workflow(steps('cargo test --all --exclude b')) },
  ],
  ['go test -v ./... ./a/... ./b/...', { 'go.work': 'use (\r\n\t.\r\n\t./a // a\r\n\t../far\r\n)\r\nuse ./b\r\n' }],
  ['swift test --disable-sandbox -Xswiftc -disable-sandbox', { 'Package.swift': '' }],
  ['mvn -B verify', { 'pom.xml': '' }],
  ['sh mvnw -B verify', { 'pom.xml': '', mvnw: '' }],
  ['gradle --no-daemon check', { 'build.gradle': '' }],
  ['./gradlew --no-daemon check', { 'settings.gradle.kts': '', gradlew: '' }],
  ['make test', { [CI]: workflow(steps('make test')) }],
])('tests are run by %s (%#)', (command, files) => expect(detectIn(files).commands.test).toBe(command));

test('a uv workspace is synced whole, and ruff does not rewrite when it lints', () => {
  const { commands } = detectIn({
    'pyproject.toml': '[tool.uv.workspace]\n[tool.ruff]\nfix = true\n[tool.ruff.format]',
  });
  expect(commands).toMatchObject({
    setup: 'uv sync --all-packages',
    format: 'uv run --with ruff ruff format .',
    lint: 'uv run --with ruff ruff check --no-fix .',
  });
});

test("CI's Python checkers are installed in the project's environment", () => {
  const ci = workflow(steps('pip install mypy', 'mypy src', 'black .', 'python -m pytest'));
  const { commands, checks } = detectIn({ 'requirements.txt': '', [CI]: ci });
  expect(commands.setup).toContain('pytest mypy');
  expect(checks).toEqual(['.venv/bin/python -m mypy src']);
});

test('the sandbox opens only to registries that the runner cannot ask for', () => {
  expect(detectIn({ 'package.json': '{}', 'go.mod': '', 'setup.py': '' }).network).toEqual([]);
  expect(detectIn({ 'Cargo.toml': '' }).network).toHaveLength(2);
  expect(detectIn({ 'Cargo.toml': '', '.cargo/config.toml': 'replace-with = "ours"' })).toMatchObject({
    network: [],
    advice: [expect.stringContaining('sandbox.network')],
  });
});

describe('scripts', () => {
  test.each([
    [
      { format: 'prettier --write .', 'format:check': 'prettier --check .' },
      'npm run format',
      ['npm run format:check'],
    ],
    [{ format: 'oxfmt --check', 'format:fix': 'oxfmt' }, 'npm run format:fix', ['npm run format']],
    [{ format: 'prettier --check .', 'types:check': 'tsc' }, undefined, ['npm run format', 'npm run types:check']],
    [{ format: 'prettier -l -w .', check: 'tsc && npm run format' }, 'npm run format', []],
    [{ format: 'npm run base -- --write', base: 'prettier .' }, 'npm run format', []],
    [{ check: 'run-s check:*', 'check:a': 'biome check --write' }, undefined, []],
    [{ check: 'tsc', precheck: 'eslint --fix .' }, undefined, []],
    [{ format: 'node format.js' }, undefined, []],
    [{ check: 'npm run check' }, undefined, ['npm run check']],
  ])('%j formats with %s and checks with %j', (scripts, format, checks) => {
    const found = detectIn({ 'package.json': manifest(scripts) });
    expect([found.commands.format, found.checks]).toEqual([format, checks]);
  });

  test("a member's rewriting script is seen through the root's", () => {
    const { commands } = detectIn({
      'package.json': manifest({ lint: 'turbo run lint' }, { workspaces: ['a'] }),
      'a/package.json': manifest({ lint: 'eslint --fix' }),
    });
    expect(commands).toEqual({ setup: 'npm install' });
  });

  test('nothing runs twice', () => {
    const scripts = {
      test: 'mocha && npm run check:a',
      cover: 'nyc --reporter text npm test',
      tap: 'mocha --reporter tap',
      check: 'npm run check:a && npm run check:b && npm run check:lint',
      'check:a': 'tsc',
      'check:b': 'tsc -p b',
      'check:lint': 'eslint .',
    };
    const ci = workflow(steps('npm ci', 'npm run cover', 'npm run tap', 'npx eslint .', 'npm run check'));
    const { commands, checks } = detectIn({ 'package.json': manifest(scripts), [CI]: ci });
    expect(commands).toEqual({ setup: 'npm install', lint: 'npm run check:lint', test: 'npm test' });
    expect(checks).toEqual(['npm run check:b']);
  });

  test('the suite that CI runs is preferred', () => {
    const scripts = manifest({ test: 'vitest', 'test-unit': 'vitest --project unit' });
    const { commands } = detectIn({ 'package.json': scripts, [CI]: workflow(steps('npm run test-unit')) });
    expect(commands.test).toBe('npm run test-unit');
  });
});

describe('CI', () => {
  const run = 'npm run spell';
  const files = { 'package.json': manifest({ spell: 'cspell', site: 'vite build && gh-pages -d dist' }) };

  test.each([
    workflow(steps(run)),
    `\uFEFF${workflow(steps(`echo hello\n# why\n${run}\n`)).replaceAll('\n', '\r\n')}`,
    workflow(steps({ run, if: 'matrix.node == 20' }), { on: { push: { branches: ['main'] } } }),
    workflow({ uses: './.github/workflows/called.yml' }),
  ])('a plain step becomes a check (%#)', (ci) => {
    const called = workflow(steps(run), { on: 'workflow_call' });
    expect(detectIn({ ...files, [CI]: ci, '.github/workflows/called.yml': called }).chosen.at(-1)).toMatchObject({
      kind: 'check',
      name: 'spell',
      run,
    });
  });

  test("a step's own variables go with it", () => {
    const ci = workflow(steps({ run, env: { WORDS: 'a; b' } }));
    expect(detectIn({ ...files, [CI]: ci }).checks).toEqual([`WORDS='a; b' ${run}`]);
  });

  test.each([
    ['publishes', steps('npm run site')],
    ['publishes', steps('./scripts/deploy.sh')],
    ['publishes', steps(`${run}\nnpm publish`)],
    ['job that publishes', { environment: 'live', ...steps(run) }],
    ['job that publishes', { permissions: { contents: 'write' }, ...steps(run) }, { on: 'push' }],
    ['secret', steps({ run, env: { KEY: '${{ secrets.KEY }}' } })],
    ['secret', steps(run), { env: { KEY: '${{ secrets.KEY }}' } }],
    ['expression', steps(`${run} \${{ matrix.a }}`)],
    ['container', { services: { db: {} }, ...steps(run) }],
    ['Windows', { 'runs-on': 'windows-latest', ...steps(run) }],
    ['another folder', { defaults: { run: { 'working-directory': 'web' } }, ...steps(run) }],
    ['the shell', steps(`cd web\n${run}`)],
    ['every pull request', steps({ run, if: "github.event_name != 'pull_request'" })],
    ['allowed to fail', steps({ run, 'continue-on-error': true })],
    ['a tool', steps('npx playwright install', run)],
    ['a server', steps('npm start &', run)],
    ['rewrites', steps(`${run} -- --fix`)],
    ['not known', steps('deno lint')],
  ])('a step is left out, and named: %s (%#)', (why, job, rest = {}) => {
    const { checks, leftOut } = detectIn({ ...files, [CI]: workflow(job, rest) });
    expect(checks).toEqual([]);
    expect(leftOut.at(-1)).toMatchObject({ source: 'ci.yml', why: expect.stringContaining(why) });
  });

  test.each([{ push: { tags: ['v*'] } }, { push: { 'tags-ignore': ['v*'] } }, 'schedule', 'pull_request_target'])(
    'a workflow on %j is not CI',
    (on) => {
      expect(detectIn({ ...files, [CI]: workflow(steps(run), { on }) })).toMatchObject({ checks: [], leftOut: [] });
    },
  );

  test('an invalid workflow is named with its line, and the others are still read', () => {
    const found = detectIn({ ...files, [CI]: 'on: push\njobs: 3\n', '.github/workflows/b.yaml': workflow(steps(run)) });
    expect(found).toMatchObject({ checks: [run], advice: [expect.stringContaining(`${CI}:2`)] });
  });
});

test("a member's name says nothing of what its scripts do", () => {
  const member = manifest({ test: 'vitest run' }, { name: '@acme/file-upload' });
  const files = {
    'package.json': manifest({ test: 'turbo run test' }, { workspaces: ['packages/*'] }),
    'packages/a/package.json': member,
  };
  expect(detectIn(files).commands.test).toBe('npm test');
});

test("a tool's settings in pyproject.toml make no Python project", () => {
  const { commands } = detectIn({ 'package.json': tested, 'pyproject.toml': '[tool.codespell]\nskip = "a"\n' });
  expect(commands).toEqual({ setup: 'npm install', test: 'npm test' });
});
