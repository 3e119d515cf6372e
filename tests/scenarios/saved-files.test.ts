import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ask, gateComments, gatesOf, reopened } from '../support/stack/conversation.ts';
import { CONCEPT, PRD, sprint, startStack } from '../support/stack/stack.ts';

const fromWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

test("a person's PRD is validated, opens the gate again, and is what the planner gets", async () => {
  const { repo, agents } = await startStack();
  const job = await repo.openIssue({ body: CONCEPT });
  const path = '.slipway/1/prd.md';
  await job.until('prd');

  await job.push({ [path]: fromWindows(job.file(path)) });
  expect(job.facts('prd-drafted')).toHaveLength(1);

  await job.push({ [path]: Buffer.from(fromWindows(PRD), 'utf16le') });
  await job.until('hold');
  expect(await job.reply()).toMatch(/prd\.md.*not UTF-8/);

  const edited = PRD.replace('names the person', 'names the person, Zoë included');
  await job.push({ [path]: fromWindows(edited) });
  await reopened(job, 'prd');
  expect(job.facts('prd-drafted').at(-1)).toMatchObject({ author: 'person', text: edited.trim() });

  await job.driveTo('plan');
  expect(agents.turns().map(({ role }) => role)).toEqual(['prd-writer', 'architect', 'planner']);
  expect(agents.turns('planner')[0].prompt).toContain('Zoë included');
  expect(job.file(path)).toBe(fromWindows(edited));
});

test('contracts load as people save them, and an edit redoes only the sprint that it changes', async () => {
  const { verify: _, needs: __, complexity: ___, ...bare } = sprint(2, 'src/two.js', { scope: 'small' });
  const { repo, agents } = await startStack({
    files: {
      'Pläne/Sprint-1.YML': fromWindows(`# By hand\n${stringify(sprint(1, 'src/one.js'))}`),
      'Pläne/sprint-2.yaml': stringify(bare),
    },
  });
  const job = await repo.openIssue({ labels: [], body: '/slipway build ./Pläne/' });
  const path = '.slipway/1/sprints/sprint-002.yaml';

  await job.until('plan');
  expect((await gateComments(job))[0]).toMatch(/Filled in with defaults[^]*sprint 2: verify/);
  const contract = job.file(path);
  expect(contract).toContain('scope: small');
  await job.push({ [path]: fromWindows(`# Read and agreed\n${contract}`) });
  expect(job.facts('plan-drafted')).toHaveLength(1);

  const second = agents.hold('builder', { sprint: 2 });
  await job.caught(second);
  await job.push({ [path]: contract.replace('action: create', 'action: [') });
  expect(await job.reply()).toMatch(/sprint-002\.yaml:\d+/);
  expect(await ask(job, '/slipway retry')).toContain('still invalid');

  await job.push({ [path]: fromWindows(contract.replace('does its part', 'says ahoy')) });
  second.release();
  await reopened(job, 'plan');
  const judging = agents.hold('evaluator', { sprint: 2 });
  expect((await job.caught(judging)).criteria[0].text).toContain('says ahoy');
  expect(agents.turns('builder', { sprint: 1 })).toHaveLength(1);
  expect(agents.turns('planner')).toEqual([]);
  expect(gatesOf(job)).toEqual(['plan', 'plan']);
});

test('a configuration with a mistake holds the job until it is corrected', async () => {
  const stack = await startStack({ files: { 'one.yaml': stringify(sprint(1, 'src/one.js')) } });
  const { repo } = stack;
  const job = await repo.openIssue({ labels: [], body: '/slipway build one.yaml' });
  const [[path, config]] = Object.entries(stack.configFile());
  await job.until('plan');

  await repo.push({ [path]: `${config}lopos: 2\n` });
  expect(await job.reply()).toMatch(/lopos.*loops/);
  await repo.push({ [path]: null, '.github/Slipway.YAML': fromWindows(`${config}budget: { stop: 40 }\n`) });
  await job.until('plan');
  expect(await ask(job, '/slipway status')).toContain('$40');
});

test('conventions are read through symlinks, once, and say so if they are cut short', async () => {
  const { repo, agents } = await startStack({ files: { 'docs/rules.md': `Be brief.\n${'Truly.\n'.repeat(8000)}` } });
  const { dir, git } = await repo.clone();
  symlinkSync('docs/rules.md', join(dir, 'AGENTS.md'));
  symlinkSync('./AGENTS.md', join(dir, 'CLAUDE.md'));
  await git('add', '--all');
  await git('commit', '--message', 'Share the rules');
  await git('push');

  await (await repo.openIssue()).until('plan');
  const { prompt } = agents.turns('planner')[0];
  expect(prompt.match(/Be brief\./g)).toHaveLength(1);
  expect(prompt).toContain('The rest is in the file.');
});
