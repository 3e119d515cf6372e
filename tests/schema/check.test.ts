import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { check } from '../../src/cli/check.ts';

async function run(files, target = '.') {
  const folder = mkdtempSync(join(tmpdir(), 'slipway-check-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const spies = ['log', 'error'].map((method) => vi.spyOn(console, method).mockImplementation(() => {}));
  try {
    await check(join(folder, target));
    const [out, err] = spies.map((spy) => spy.mock.calls.join('\n').replaceAll(`${folder}/`, ''));
    return { out, err, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    vi.restoreAllMocks();
    rmSync(folder, { recursive: true });
  }
}

const contract = (sprint, file = 'a.js') =>
  `sprint: ${sprint}\ntitle: Sums\ndeliverables:\n  - file: ${file}\n    description: A\n    action: create\n    acceptance: [One, Two]\n`;

test('prints what it understood of a folder', async () => {
  const files = {
    'plan.yaml': 'bump: minor\n',
    'prd.md': 'Add sums.\n',
    'compose.yml': 'services: {}\n',
    'sprints/sprint-10.yml': contract(10),
    'sprints/sprint-9.yaml': contract(9),
  };
  const { out, err, code } = await run(files);
  expect({ err, code }).toEqual({ err: '', code: 0 });
  expect(out).toContain('prd.md: PRD, 2 words');
  expect(out).toContain('sprints/sprint-10.yml: sprint 10, "Sums": 1 deliverable, 2 criteria');
  expect(out).toContain('needs: 9 (defaulted)');
});

test('accepts one contract that needs another', async () => {
  expect((await run({ 'a.yml': `${contract(2)}needs: [1]\n` }, 'a.yml')).code).toBe(0);
});

test.each([
  [{ '.github/slipway.yml': '\nloop: 2\n' }, '.', '.github/slipway.yml:2: Unknown key loop'],
  [{ 'a.yml': contract(1, 'CLAUDE.md') }, 'a.yml', 'a.yml:4: Sprint 1 delivers "CLAUDE.md"'],
  [{ 'a.yml': `${contract(1)}needs: [3]\n` }, '.', 'a.yml:8: Sprint 1 needs sprint 3'],
  [{ 'a.yml': `${contract(1)}notes: "a" b\n` }, '.', 'a.yml:8: Invalid YAML'],
  [{ 'a.yml': contract(1).padEnd(300_000) }, 'a.yml', 'limit of 256 KB'],
  [{}, 'a.yml', 'a.yml: No such file'],
  [{}, '.', 'No configuration, contract, plan or PRD'],
])('fails on mistake %#', async (files, target, message) => {
  expect(await run(files, target)).toMatchObject({ code: 1, err: expect.stringContaining(message) });
});

test('refuses a contract with too many criteria, and names the line', async () => {
  const { err, code } = await run({ 'a.yml': contract(1).replace('One, Two', Array(501).fill('One').join()) }, 'a.yml');
  expect(code).toBe(1);
  expect(err).toMatch(/a\.yml:3: Sprint 1 has 501 criteria; the limit is 500\./);
});
