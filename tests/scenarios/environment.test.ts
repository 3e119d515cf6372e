import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { also, expectShipped, landedFiles, launch, titlesOf } from '../support/stack/gauntlet.ts';
import { javascript, sprint } from '../support/stack/stack.ts';

const { commands } = javascript;
const rolesOf = (agents) => agents.turns().map(({ role }) => role);

async function launchWith(command, options) {
  const line = await launch(options, { labels: [] });
  await line.job.comment(command);
  return line;
}

test('a missing program holds the job before the planner, and a corrected setting carries on', async () => {
  const { stack, repo, agents, job } = await launch({ config: { commands: { test: 'no-such-runner' } } });
  const { comment, message } = await job.held('environment');
  for (const words of [comment, message]) expect(words).toMatch(/`commands.test` cannot start[^]*command not found/);
  expect(rolesOf(agents)).toEqual([]);

  await repo.push(stack.configFile({ commands }));
  await job.command('/slipway retry');
  await job.driveTo('ship');
  expect(job.findings()).toEqual([]);
});

test('a command that only the plan proposes is tried before the builder is paid', async () => {
  const { stack, repo, agents, job } = await launch({ plan: { commands: { lint: 'npm run lint' } } });
  expect((await job.held('environment')).detail).toMatch(/`commands.lint` cannot start: the script lint/);
  expect(rolesOf(agents)).toEqual(['planner']);

  await repo.push(stack.configFile({ commands: { ...commands, lint: 'true' } }));
  await job.command('/slipway retry');
  await job.driveTo('ship');
});

test('`/slipway build` is held by one of `checks`', async () => {
  const files = { 'contracts/sprint-1.yaml': stringify(sprint(1, 'src/greet.js')) };
  const config = { checks: [{ name: 'audit', run: './audit.sh' }] };
  const { agents, job } = await launchWith('/slipway build contracts', { files, config });
  expect((await job.held('environment')).detail).toContain('"audit" in `checks`');
  expect(rolesOf(agents)).toEqual([]);
});

test('`/slipway docs` is held by a service', async () => {
  const config = { services: [{ name: 'db', run: 'echo "no data folder"; exit 1' }] };
  const { agents, job } = await launchWith('/slipway docs', { config });
  expect((await job.held('environment')).comment).toMatch(/"db" in `services` exited[^]*no data folder/);
  expect(rolesOf(agents)).toEqual([]);
});

test('a script that a sprint delivers holds nothing', async () => {
  const config = { commands: { ...commands, lint: 'node scripts/lint.js' } };
  const plan = { sprints: [sprint(1, 'scripts/lint.js', { changesTests: ['scripts/lint.js'] })] };
  await expectShipped((await launch({ config, plan })).job);
});

test('a red base is shown at the plan gate, and named in a later hold', async () => {
  const files = { [javascript.source]: javascript.files[javascript.source].replace('a - b', 'b - a') };
  const { job } = await launch({ files });
  const gate = await job.until(async () => (await job.comments()).find(({ body }) => body.includes('is red')));
  expect(gate.body).toMatch(/`node --test` fails\n\n```text\n[^`]*subtracts/);

  const { comment, message } = await job.held('red-twice');
  for (const words of [comment, message]) expect(words).toContain('`node --test` also fails without the change.');
});

test('a red base is shown at the plan gate of `/slipway build` too, for no agent run', async () => {
  const files = {
    'contracts/sprint-1.yaml': stringify(sprint(1, 'src/greet.js')),
    [javascript.source]: javascript.files[javascript.source].replace('a - b', 'b - a'),
  };
  const { job, agents } = await launchWith('/slipway build contracts', { files });
  await job.until('plan');
  expect((await job.comments()).at(-1).body).toMatch(/`node --test` fails\n\n```text\n[^`]*subtracts/);
  expect([rolesOf(agents), job.findings()]).toEqual([[], []]);
});

const GENERATING = {
  files: { 'schema.txt': 'a\n', 'gen/types.txt': 'A\n', 'stamp.txt': 'never\n' },
  config: {
    commands: { ...commands, build: 'tr a-z A-Z < schema.txt > gen/types.txt; echo $RANDOM$RANDOM > stamp.txt' },
  },
};

test('work is formatted and regenerated with no further run, and nothing else changes', async () => {
  const format = "for f in src/*.js; do grep -q formatted $f || echo '// formatted' >> $f; done";
  const { agents, job } = await launch({
    files: GENERATING.files,
    config: { commands: { ...GENERATING.config.commands, format } },
    agents: { builder: also((turn) => turn.write({ 'schema.txt': 'b\n' })) },
  });
  await job.driveTo('ship');
  expect(landedFiles(job).filter((path) => /^src|\.txt$/.test(path))).toEqual([
    'gen/types.txt',
    'schema.txt',
    'src/greet1.js',
  ]);
  expect([job.file('gen/types.txt'), job.file('src/greet1.js')]).toEqual(['B\n', expect.stringContaining('formatted')]);
  expect([agents.turns('builder').length, job.findings()]).toEqual([1, []]);
});

test("a person's push that leaves a file stale is red, until it is fresh", async () => {
  const { job } = await launch(GENERATING);
  await job.driveTo('ship');
  await job.push({ 'schema.txt': 'c\n' });
  await job.until(() => job.file('gen/types.txt') === 'C\n');
  await job.until('ship');
  expect(titlesOf(job)).toEqual([expect.stringContaining('build fails')]);
  expect(job.file('stamp.txt')).toBe('never\n');
});

test('two sprints whose merge leaves a file stale do not land that way', async () => {
  const files = { 'parts/a.txt': '', 'parts/b.txt': '', 'count.txt': '0\n' };
  const config = { commands: { ...commands, build: 'echo $(cat parts/* | wc -l) > count.txt' } };
  const plan = {
    sprints: ['a', 'b'].map((name, index) => sprint(index + 1, { file: `parts/${name}.txt`, action: 'modify' })),
  };
  const builder = (turn) => turn.write({ [turn.contract.deliverables[0].file]: 'one\n' });
  const { job } = await launch({ files, config, plan, agents: { builder } });
  await job.driveTo('ship');
  expect(job.file('count.txt')).toBe('2\n');
  expect(titlesOf(job)).toContainEqual(expect.stringContaining('build fails'));
});

test('code that is generated from the docs is not held against the doc writer', async () => {
  const files = { 'src/help.txt': javascript.files['README.md'] };
  const config = { commands: { ...commands, build: 'cp README.md src/help.txt' } };
  const { job } = await launchWith('/slipway docs', { files, config });
  await job.driveTo('ship');
  expect(job.file('src/help.txt')).toContain('It greets people');
  expect(job.findings()).toEqual([]);
});
