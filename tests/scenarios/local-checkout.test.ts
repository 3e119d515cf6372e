import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/schema/package.ts';
import { newcomer } from '../host/cli.ts';
import { library } from '../runner/checkout.ts';
import { has } from '../support/needs.ts';

const AGENT = `
import { readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
const { role, criteria } = await json(process.stdin);
const grade = { score: 4, evidence: 'Read it.' };
const deliverables = [{ file: 'all.bin', description: '', action: 'create', acceptance: ['It holds all three'] }];
if (role === 'builder') writeFileSync('all.bin', ['model.bin', 'lib/lib.txt', 'lib/inner/inner.txt'].map((file) => readFileSync(file)).join(' '));
if (role === 'doc-writer') writeFileSync('README.md', '# Joiner\\n\\nSee all.bin.\\n');
const answer = {
  title: 'Joiner',
  prd: '# Joiner\\n\\nIt joins.',
  bump: 'none',
  sprints: [{ sprint: 1, title: 'Join', complexity: 'simple', needs: [], verify: ['grep inner all.bin'], deliverables }],
  status: 'ready',
  summary: 'Done.',
  findings: [],
  verdict: 'PASS',
  criteria: criteria.map(({ id }) => ({ id, status: 'PASS', evidence: 'Read it.' })),
  grades: { coherence: grade, originality: grade, craft: grade, functionality: grade },
};
console.log(JSON.stringify({ answer, costUsd: 0.25 }));
`;

test.skipIf(!has('git-lfs'))(
  "`slipway local` uses a clone's own submodules and LFS objects, and gives new ones back",
  async () => {
    const { home, env, folder } = newcomer();
    const inner = await library(home, 'inner', { 'inner.txt': 'inner' });
    const lib = await library(
      home,
      'lib',
      { 'lib.txt': 'lib' },
      { inner: { url: '../inner.git', commit: inner.head } },
    );
    folder('tools').write({ 'agent.mjs': AGENT });
    const { cwd, git, write } = folder('my project');
    const config = {
      engine: { command: [process.execPath, join(home, 'tools/agent.mjs')] },
      sandbox: { enabled: false },
    };
    write({ 'README.md': '# Joiner\n', 'model.bin': 'model', '.github/slipway.yml': JSON.stringify(config) });
    await git('init', '--initial-branch=main');
    await git('lfs', 'install', '--local');
    await git('lfs', 'track', '*.bin');
    await git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--depth=1', `file://${lib.cwd}`, 'lib');
    await git('-c', 'protocol.file.allow=always', 'submodule', 'update', '--init', '--recursive');
    await git('config', '--file', '.gitmodules', 'submodule.lib.url', 'git@example.invalid:acme/private.git');
    await git('add', '.');
    await git('commit', '--message=Start');

    const options = { cwd, env, extendEnv: false, reject: false };
    const child = execa(process.execPath, [packagePath('dist/slipway.js'), 'local', 'A joiner.'], options);
    child.stdout.on('data', (chunk) => {
      if (/Type "retry/.test(chunk)) child.stdin.end();
      else if (String(chunk).endsWith('\n> ')) child.stdin.write('yes\n');
    });
    expect(await child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('The result is the branch') });
    await git('merge', 'slipway/a-joiner');
    expect(await git('show', 'HEAD:all.bin')).toContain('oid sha256:');
    expect(readFileSync(join(cwd, 'all.bin'), 'utf8')).toBe('model lib inner');
  },
);
