import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/schema/package.ts';
import { newcomer } from '../host/cli.ts';
import { hasSandbox } from '../support/needs.ts';
import { javascript } from '../support/projects.ts';
import { claudeOnRunner } from '../support/stack/claude.ts';

/** Asks one question, then fails one verdict, then does as it is told. */
const AGENT = `
import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
const { role, prompt, attempt, criteria } = await json(process.stdin);
const grade = { score: 4, evidence: 'Read it.' };
const deliverables = [{ file: 'greeting.txt', description: '', action: 'create', acceptance: ['It greets'] }];
if (role === 'builder') writeFileSync('greeting.txt', prompt.includes('Shout it') ? process.env.GREETING_STYLE.length + ' HALLO' : 'hallo ' + attempt);
if (role === 'doc-writer') writeFileSync('README.md', '# Greeter\\n\\nSee greeting.txt.\\n');
const answer = {
  title: 'Greeter',
  prd: '# Greeter\\n\\n' + (prompt.includes('Be polite') ? 'It greets politely.' : 'It greets.'),
  bump: 'none',
  sprints: [{ sprint: 1, title: 'Greet', complexity: 'simple', needs: [], verify: ['cat greeting.txt'], deliverables }],
  status: role === 'builder' && attempt === 1 ? 'needs-input' : 'ready',
  question: { text: 'Which language?', options: ['English', 'German'], recommendation: 'English' },
  summary: 'Done.',
  findings: [],
  verdict: role === 'evaluator' && attempt === 2 ? 'FAIL' : 'PASS',
  criteria: criteria.map(({ id }) => ({ id, status: 'PASS', evidence: 'Read it.' })),
  grades: { coherence: grade, originality: grade, craft: grade, functionality: grade },
};
console.log(JSON.stringify({ answer, costUsd: 0.25 }));
`;

async function project(config?: string, { env = {}, files = {} } = {}) {
  const person = newcomer({ GREETING_STYLE: 'very-loudly', ...env });
  const tools = person.folder('tools');
  tools.write({ 'agent.mjs': AGENT });
  const engine = { command: [process.execPath, join(tools.cwd, 'agent.mjs')] };
  const repo = person.folder('my project');
  const settings = config ?? JSON.stringify({ engine, sandbox: { enabled: false, env: ['GREETING_STYLE'] } });
  repo.write({ 'README.md': '# Greeter\n', '.github/slipway.yml': settings, ...files });
  await repo.git('init', '--initial-branch=main');
  await repo.git('add', '.');
  await repo.git('commit', '--message=Start');

  function start(...args) {
    const options = { cwd: repo.cwd, env: person.env, extendEnv: false, reject: false };
    const child = execa(process.execPath, [packagePath('dist/slipway.js'), 'local', ...args], options);
    onTestFinished(async () => {
      child.kill();
      await child;
    });
    let unread = '';
    child.stdout.on('data', (chunk) => (unread += chunk));
    async function sees(pattern) {
      await expect.poll(() => unread, { timeout: 90_000 }).toMatch(pattern);
      const seen = unread;
      unread = '';
      return seen;
    }
    return { child, sees, types: (line) => child.stdin.write(`${line}\n`) };
  }
  return { ...repo, home: person.home, start };
}

test('a concept becomes a branch, through a revision, an interruption, a decision and a hold', async () => {
  const { start, git, write, cwd } = await project();
  write({ 'README.md': 'Not committed\n', 'scratch.txt': 'Mine' });
  const before = await git('status', '--porcelain=v2', '--branch');

  const first = start('A greeter.');
  await first.sees(/It greets\.[^]*capture your intent[^]*\n> $/);
  first.types('yse');
  await first.sees(/Type "yes"[^]*> $/);
  first.types('revise Be polite');
  await first.sees(/It greets politely[^]*\n> $/);
  first.child.kill('SIGINT');
  expect(await first.child).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('same command to resume') });

  const second = start('A greeter.');
  await second.sees(/Resuming[^]*It greets politely[^]*\n> $/);
  second.types('yes');
  await second.sees(/scope look right[^]*\n> $/);
  second.types('yes');
  await second.sees(/Which language\?[^]*2\. German[^]*\n> $/);
  second.types('2');
  const hold = await second.sees(/The verdict is FAIL[^]*Type "retry 1"[^]*\n> $/);
  expect(readFileSync(/Log of the last run: (.*)/.exec(hold)[1], 'utf8')).toMatch(/^\d{4}-/);
  const look = /git fetch .*/.exec(hold)[0];
  expect((await execa('sh', ['-c', look], { cwd })).stdout).toContain('+hallo 2');
  second.types('retry 1 Shout it');
  await second.sees(/Ready to ship[^]*git diff \w+ slipway\/a-greeter[^]*\n> $/);
  second.types('yes');
  const { exitCode, stdout, stderr } = await second.child;

  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(stdout).not.toMatch(/pull request|comment|\/slipway |fetch origin/i);
  expect(stdout).toContain('The result is the branch slipway/a-greeter');
  expect(await git('show', 'slipway/a-greeter:greeting.txt')).toBe('11 HALLO');
  expect(await git('status', '--porcelain=v2', '--branch')).toBe(before);
  expect(readFileSync(join(cwd, 'README.md'), 'utf8')).toBe('Not committed\n');
});

test('the end of input approves nothing, and a branch that is checked out is left alone', async () => {
  const { start, git } = await project();
  const first = start('A greeter.');
  first.child.stdin.end();
  expect(await first.child).toMatchObject({ exitCode: 2, stdout: expect.not.stringContaining('approved') });

  await git('switch', 'slipway/a-greeter');
  const head = await git('rev-parse', 'HEAD');
  const second = start('A greeter.');
  second.child.stdin.end('yes\n');
  expect((await second.child).stdout).toMatch(/scope look right[^]*git diff \w+ slipway\/a-greeter-\w{7}\n/);
  expect(await git('rev-parse', 'HEAD')).toBe(head);
  expect(await git('status', '--porcelain')).toBe('');
});

test('a concept that starts no job ends the command, and is tried afresh the next time', async () => {
  const { start, git, write } = await project();
  const refused = await start('/slipway plan spec.md').child;
  expect(refused).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('spec.md') });

  write({ 'spec.md': '# Greeter\n\nIt greets.\n' });
  await git('add', '.');
  await git('commit', '--message=Specify');
  await start('/slipway plan spec.md').sees(/scope look right/);
});

test('a workflow that is committed in mid-job, which the App may not push, does not hold it', async () => {
  const { start, git, write } = await project();
  const first = start('A greeter.');
  first.child.stdin.end();
  await first.child;
  write({ '.github/workflows/notes.yml': 'on: workflow_dispatch\n' });
  await git('add', '.');
  await git('commit', '--message=Add a workflow');

  const second = start('A greeter.');
  second.child.stdin.end('yes\nyes\n2\nretry 1\nyes\n');
  expect(await second.child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('The result is') });
  expect(await git('show', 'slipway/a-greeter:.github/workflows/notes.yml')).toContain('workflow_dispatch');
});

test('where CI has secrets, the result is still one branch, with no skip marker', async () => {
  const files = { '.github/workflows/ci.yml': 'on: push\nenv:\n  KEY: ${{ secrets.KEY }}\n' };
  const { start, git } = await project(undefined, { files });
  const { child } = start('A greeter.');
  child.stdin.end('yes\nyes\n2\nretry 1\nyes\n');
  expect((await child).stdout).toMatch(
    /Deliverables[^]*CI runs after[^]*The result is the branch slipway\/a-greeter\./,
  );
  expect(await git('log', 'slipway/a-greeter')).not.toContain('skip ci');
});

test('--serve prints one line, and --state outlives a SIGKILL', async () => {
  const { start, home } = await project();
  const serve = () => start('--repo', '.', '--serve', '--json', '--state', join(home, 'state'));
  const first = serve();
  const access = JSON.parse(await first.sees(/\n$/));
  const { api, repo, tokens } = access;
  expect(Object.keys(tokens)).toEqual(['owner', 'writer', 'reader']);
  const call = async (path, body?) => {
    const request = {
      headers: { authorization: `token ${tokens.writer}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    };
    return (await fetch(`${api}/repos/${repo}/${path}`, request)).json();
  };
  const comments = async () => JSON.stringify(await call('issues/2/comments'));
  await call('issues', { title: 'A greeter', body: 'A greeter.', labels: ['slipway'] });
  await expect.poll(comments, { timeout: 90_000, interval: 500 }).toContain('capture your intent');
  first.child.kill('SIGKILL');
  await first.child;

  const second = serve();
  expect(JSON.parse(await second.sees(/\n$/))).toEqual(access);
  await call('issues/2/comments', { body: '/slipway revise Be polite' });
  await expect.poll(comments, { timeout: 90_000, interval: 500 }).toMatch(/capture your intent[^]*capture your intent/);
  second.child.kill('SIGTERM');
  expect(await second.child).toMatchObject({ exitCode: 0, stdout: JSON.stringify(access) });
});

test.each([
  [[], '{}', /Say what to build/],
  [['A greeter.', '--serve'], '{}', /not both/],
  [['A greeter.', '--repo', 'absent'], '{}', /There is no folder/],
  [['A greeter.', '--repo', 'README.md'], '{}', /There is no folder/],
  [['A greeter.', '--repo', '..'], '{}', /\/\S+ is not in a git repository/],
  [['--serve', '--state', 'README.md'], '{}', /README\.md[^]*Check that path/],
  [['A greeter.'], '{}', /needs ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN/],
  [['A greeter.'], 'gates: { approvers: [ada] }', /gates\.approvers leaves out/],
  [['A greeter.'], 'lops: 2\n', /slipway\.yml:1: .*loops/],
])('%j with the configuration %j is refused', async (args, config, message) => {
  const { slipway } = await project(config);
  expect(await slipway('local', ...args)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

test('Claude Code builds a concept with the key in the environment', async () => {
  const { github } = await claudeOnRunner();
  const config = JSON.stringify({ commands: javascript.commands, sandbox: { enabled: hasSandbox() } });
  const { start, git } = await project(config, {
    env: { ...github.secrets, ...github.runnerEnv },
    files: javascript.files,
  });

  const { child, sees, types } = start('Greetings.');
  for (const question of [/capture your intent[^]*\n> $/, /scope look right[^]*\n> $/, /Ready to ship[^]*\n> $/]) {
    await sees(question);
    types('yes');
  }
  expect((await child).exitCode).toBe(0);
  expect(await git('show', 'slipway/greetings:src/greet.js')).toContain('Hello');
});
