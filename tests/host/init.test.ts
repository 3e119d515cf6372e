import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { check, format } from 'prettier';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { install } from '../../src/host/init/install.ts';
import { COMMITTED_ACTION, RUNNER_ACTION, WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { packagePath } from '../../src/schema/package.ts';
import { VERSION } from '../../src/schema/version.ts';
import { build, newcomer } from './cli.ts';

const CONFIG = '.github/slipway.yml';
const FORM = '.github/ISSUE_TEMPLATE/concept.yml';
const FILES = [FORM, CONFIG, WORKFLOW_PATH];
const PINNED = `acme/slipway/action@${'a'.repeat(40)}`;
const COPY_STEP = { run: expect.stringContaining('tar -xf') };

beforeAll(build);

async function project(files = {}) {
  const clone = newcomer().folder('clone');
  await clone.git('init');
  clone.write(files);
  const read = (path) => readFileSync(join(clone.cwd, path), 'utf8');
  return {
    ...clone,
    read,
    job: () => parse(read(WORKFLOW_PATH)).jobs.order,
    init: (choices = {}) => install(clone.cwd, choices),
    files: async () => (await clone.git('ls-files', '--others', '--cached', '.github')).split('\n'),
  };
}

test.each([
  ['Jobs will be held', {}],
  [
    'Jobs can work on the rest',
    { 'package.json': '{"scripts":{"build":"vite build","test":"cd ios && xcodebuild test"}}' },
  ],
])('init warns of an Xcode project: %s', async (outlook, rest) => {
  const { slipway, read } = await project({ 'ios/App.xcodeproj/project.pbxproj': '', 'ios/App.swift': '', ...rest });
  const { stdout } = await slipway('init');
  expect(stdout).toMatch(new RegExp(`Xcode and Simulator projects are not supported.*\\n +${outlook}`));
  expect(parse(read(CONFIG))?.commands?.test).toBeUndefined();
});

test('a bare repository has nowhere to put the files', async () => {
  const bare = newcomer().folder('bare');
  await bare.git('init', '--bare');
  expect(await bare.slipway('init')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('working tree') });
  expect(existsSync(join(bare.cwd, '.github'))).toBe(false);
});

test('it writes three files, says what it chose, and changes nothing on a second run', async () => {
  const clone = await project({ 'package.json': '{"scripts":{"test":"node --test","lint":"eslint --fix ."}}' });
  const { stdout } = await clone.slipway('init');
  expect(await clone.files()).toEqual(FILES);
  expect(stdout).toContain('test: npm test  (from package.json)');
  expect(stdout).toContain('Left out:\n  npm run lint  (in package.json; it rewrites files)');
  expect(stdout).toContain('Next: run `slipway runner`');
  expect(parse(clone.read(CONFIG))).toEqual({ commands: { setup: 'npm install', test: 'npm test' } });
  expect(clone.job()['runs-on']).toEqual(['self-hosted', 'macOS', 'slipway']);

  await clone.git('add', '.');
  await clone.git('commit', '-m', 'Add Slipway');
  expect((await clone.slipway('init')).exitCode).toBe(0);
  expect(await clone.git('status', '--porcelain')).toBe('');
});

test('the schema is printed for editors', async () => {
  const { stdout } = await newcomer().folder('.').slipway('schema');
  expect(JSON.parse(stdout).properties).toHaveProperty('commands');
});

test("running it again applies new choices, remembers old ones and keeps a person's edits", async () => {
  const clone = await project();
  await clone.slipway('init', '--os', 'linux');
  const config = '\uFEFFsandbox: { env: [STRIPE_KEY] } # mine\r\n';
  const edited = clone.read(WORKFLOW_PATH).replace('name: Order', 'name: Ours # ours').replaceAll('\n', '\r\n');
  clone.write({ [CONFIG]: config, [WORKFLOW_PATH]: `\uFEFF${edited}` });

  expect((await clone.slipway('init', '--action', PINNED)).exitCode).toBe(0);
  await clone.init();
  expect(clone.job()).toMatchObject({
    'runs-on': ['self-hosted', 'Linux', 'slipway'],
    steps: [{ uses: PINNED, env: { STRIPE_KEY: '${{ secrets.STRIPE_KEY || vars.STRIPE_KEY }}' } }],
  });
  expect(clone.read(WORKFLOW_PATH)).toContain('name: Ours # ours');
  expect(clone.read(WORKFLOW_PATH)).toContain('order: # zizmor');
  expect(clone.read(WORKFLOW_PATH)).not.toMatch(/[^\r]\n/);
  expect(clone.read(CONFIG)).toBe(config);

  clone.write({ [CONFIG]: '{}' });
  await clone.init({ action: 'copy' });
  expect(clone.job().steps).toMatchObject([COPY_STEP, { uses: RUNNER_ACTION }]);
  expect(clone.job().steps[1].env).toBeUndefined();
});

test("a new workflow passes every input of the Action, and a kept one gains only a used engine's", async () => {
  const clone = await project();
  await clone.init();
  const inputs = () => clone.job().steps[1].with;
  expect(Object.keys(inputs())).toEqual(
    Object.keys(parse(readFileSync(packagePath('action/action.yml'), 'utf8')).inputs),
  );
  expect(inputs()['anthropic-api-key']).toBe('${{ secrets.ANTHROPIC_API_KEY }}');

  const mine = clone.read(WORKFLOW_PATH).replaceAll(/.*-api-key.*\n/g, '');
  clone.write({ [WORKFLOW_PATH]: mine });
  await clone.init();
  expect(clone.read(WORKFLOW_PATH)).toBe(mine);

  clone.write({ [CONFIG]: 'roles: { reviewer: { engine: codex } }' });
  expect((await clone.slipway('init')).stdout).toContain('Actions secret OPENAI_API_KEY.');
  expect(inputs()['openai-api-key']).toBe('${{ secrets.OPENAI_API_KEY }}');
  expect(inputs()).not.toHaveProperty('anthropic-api-key');
});

test('an older workflow gains the push that registers it, unless that would run something of a person', async () => {
  const clone = await project();
  await clone.init();
  const fresh = parse(clone.read(WORKFLOW_PATH));
  const older = structuredClone(fresh);
  delete older.on.push;
  delete older.jobs.order.if;
  const withOwnJob = { ...older, jobs: { ...older.jobs, mine: { steps: [{ run: 'make' }] } } };
  for (const [before, after] of [
    [older, fresh],
    [withOwnJob, withOwnJob],
  ]) {
    clone.write({ [WORKFLOW_PATH]: stringify(before) });
    await clone.init();
    expect(parse(clone.read(WORKFLOW_PATH))).toEqual(after);
  }
});

test("the commands' time limit is not listed as a command", async () => {
  const clone = await project({ [CONFIG]: 'commands: { test: make test, timeout: 5 }' });
  expect((await clone.slipway('init')).stdout).toContain('Your configuration has:\n  test: make test\n\n');
});

test('a workflow that needs no change keeps its bytes, and an older one gets this version', async () => {
  const clone = await project();
  await clone.init();
  const mine = clone.read(WORKFLOW_PATH).replace(/runs-on:\n( +- .*\n)+/, 'runs-on:   [ "gpu" ]\n');
  clone.write({ [WORKFLOW_PATH]: mine });
  await clone.init();
  await expect(clone.init({ os: 'linux' })).rejects.toThrow('leave out --os');
  expect(clone.read(WORKFLOW_PATH)).toBe(mine);

  clone.write({ [WORKFLOW_PATH]: mine.replace(VERSION, '0.0.1') });
  await clone.init();
  expect(parse(clone.read(WORKFLOW_PATH))).toEqual(parse(mine));
});

test.each([
  [CONFIG, 'loop: 3', `${CONFIG}:1`],
  [CONFIG, 'sandbox: { env: ["A }} ${{ github.token"] }', 'no Actions secret can be called'],
  [WORKFLOW_PATH, 'name: a\njobs: [\n', `${WORKFLOW_PATH}:`],
  [WORKFLOW_PATH, 'jobs: { a: { steps: [{ run: make }] } }', "No step uses Slipway's Action"],
  ['package.json', '{', 'package.json is not valid'],
])('%s holding %j stops it before it writes anything', async (path, text, message) => {
  const clone = await project({ [path]: text });
  await expect(clone.init()).rejects.toThrow(message);
  expect(await clone.git('ls-files', '--others')).toBe(path);
});

describe("the repository's formatter", () => {
  const ci = 'on: push\njobs:\n  a:\n    steps:\n      - run: "make check A=\'b: c\' && make docs"\n';
  const unformatted = async (clone, options) => {
    const passes = await Promise.all(FILES.map((path) => check(clone.read(path), { ...options, filepath: path })));
    return FILES.filter((_, index) => !passes[index]);
  };

  test.each([
    {},
    { singleQuote: true, bracketSpacing: false, printWidth: 40 },
    { useTabs: true, tabWidth: 4, printWidth: 200 },
    { endOfLine: 'crlf' },
  ])('has nothing to change under %j', async (options) => {
    const shown = await project({ '.github/workflows/ci.yml': await format(ci, { ...options, parser: 'yaml' }) });
    const set = await project({ '.prettierrc': JSON.stringify(options), 'Cargo.toml': '' });
    for (const clone of [shown, set]) {
      await clone.init();
      expect(await unformatted(clone, options)).toEqual([]);
    }
    expect(parse(shown.read(CONFIG)).checks[0].run).toBe("make check A='b: c'");
  });

  test('lists are indented, whatever the workflows do, unless yamllint is told otherwise', async () => {
    const flat = { '.github/workflows/ci.yml': 'on: push\njobs:\n  a:\n    steps:\n    - run: make\n' };
    const [plain, told] = [await project(flat), await project({ '.yamllint': 'indent-sequences: false' })];
    await Promise.all([plain.init(), told.init()]);
    expect(await unformatted(plain, {})).toEqual([]);
    expect(told.read(FORM)).toContain('labels:\n- slipway');
  });

  test('has the last word where it is installed', async () => {
    const options = { proseWrap: 'always', printWidth: 50 };
    const clone = await project({ '.prettierrc': JSON.stringify(options) });
    symlinkSync(packagePath('node_modules'), join(clone.cwd, 'node_modules'));
    await clone.init();
    expect(await unformatted(clone, options)).toEqual([]);
    expect([...(await clone.init()).written.values()]).toEqual(['unchanged', 'unchanged', 'unchanged']);
  });

  test("lines fit yamllint's width, unless the file turns that rule off", async () => {
    const clone = await project({ 'requirements.txt': '' });
    await clone.init();
    expect(FILES.filter((path) => /.{81}/.test(clone.read(path)))).toEqual([CONFIG]);
    expect(clone.read(CONFIG)).toMatch(/^---\n# yamllint disable rule:line-length\n/);
  });
});

describe('a repository that the first release set up', () => {
  const fixture = (name) => readFileSync(packagePath('tests/fixtures/init-0.1.0', name), 'utf8');
  const { pristine } = JSON.parse(fixture('installed.json'));
  const PROMPT = '.github/slipway/agents/builder.md';
  const earlier = (edits = {}) =>
    project({
      ...pristine,
      [CONFIG]: fixture('slipway.yml'),
      '.github/slipway/installed.json': fixture('installed.json'),
      '.github/slipway/config.schema.json': '{}',
      [`${COMMITTED_ACTION}/dist/index.mjs`]: '',
      [PROMPT]: 'Mine',
      ...edits,
    });

  test('ends up as a new one would, with its choices, configuration and prompts', async () => {
    const [clone, fresh] = [await earlier(), await project()];
    await clone.init();
    await fresh.init({ os: 'linux' });
    expect(await clone.files()).toEqual([FORM, CONFIG, PROMPT, WORKFLOW_PATH]);
    for (const path of [FORM, WORKFLOW_PATH]) expect(clone.read(path)).toBe(fresh.read(path));
    expect(clone.read(CONFIG)).toBe(fixture('slipway.yml').replace(/.*schema\.json\n/, ''));
  });

  test("keeps a person's edits, even with a damaged record", async () => {
    const workflow = pristine[WORKFLOW_PATH].replace('Linux', 'gpu')
      .replace(/checkout@.*/, 'checkout@v9')
      .replace('secrets.ANTHROPIC_API_KEY', 'secrets.OURS')
      .replace('      - name: Carry', '      # Ours\n      - run: ./warm-up\n$&')
      .replace('        with:\n          order', '        env:\n          ANTHROPIC_BASE_URL: http://gateway\n$&');
    const form = pristine[FORM].replace('name: Concept', 'name: Idea');
    const clone = await earlier({ [WORKFLOW_PATH]: workflow, [FORM]: form, '.github/slipway/installed.json': '<' });
    await clone.init();

    expect(await clone.files()).toEqual([FORM, CONFIG, PROMPT, WORKFLOW_PATH]);
    const [, mine, order] = parse(workflow).jobs.order.steps;
    expect(clone.job()).toMatchObject({
      'runs-on': ['self-hosted', 'gpu', 'slipway'],
      steps: [mine, COPY_STEP, { ...order, uses: RUNNER_ACTION }],
    });
    expect(parse(clone.read(WORKFLOW_PATH)).env).toEqual({ SLIPWAY_VERSION: VERSION });
    expect(clone.read(WORKFLOW_PATH)).toContain('# Ours');
    expect(clone.read(FORM)).toBe(form);
  });
});
