import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readJobs, readStatus } from '../../src/journal/jobs.ts';
import { Journal } from '../../src/journal/journal.ts';
import { journalPaths } from '../../src/schema/names.ts';
import { sandbox } from '../git/sandbox.ts';

const [A, B, C] = ['a', 'b', 'c'].map((type) => ({ type, note: 'é\n\u2028"' }));
const ACCEPTED = { type: 'accepted' };
const FACTS = journalPaths.facts(7);

async function started() {
  const { mirror } = await sandbox();
  const journal = new Journal(mirror, 1, ['key']);
  async function record(facts, { by = journal, issue = 7, open = true } = {}) {
    by.moveTo(await by.stage([{ issue, facts, open }], new Map()));
    return by.tip;
  }
  function another(keys = ['key'], repositoryId = 1) {
    const other = new Journal(mirror, repositoryId, keys);
    other.moveTo(journal.tip);
    return other;
  }
  async function tamper(change, path = FACTS) {
    const lines = String(await mirror.read(journal.tip, FACTS))
      .trimEnd()
      .split('\n');
    const tree = await mirror.edit(journal.tip, new Map([[path, change(lines).join('\n')]]));
    journal.moveTo(await mirror.commit({ tree, parents: [], message: 'Tamper' }));
  }
  const early = await record([A]);
  await record([B, C]);
  return { mirror, journal, record, another, tamper, early };
}

test('starts empty', async () => {
  const journal = new Journal((await sandbox()).mirror, 1, ['key']);
  expect(await journal.read(7)).toEqual({ facts: [], integrity: 'intact' });
  expect([await journal.openIssues(), await journal.issues(), await journal.committedAt()]).toEqual([
    [],
    [],
    undefined,
  ]);
});

test('keeps facts flat on their lines, for any process with the key', async () => {
  const { mirror, journal, another } = await started();
  expect(await another().read(7)).toEqual({ facts: [A, B, C], integrity: 'intact' });
  const [line] = String(await mirror.read(journal.tip, FACTS)).split('\n');
  expect(JSON.parse(line)).toEqual({ ...A, v: 1, nonce: expect.any(String), mac: expect.any(String) });
  expect(await journal.committedAt()).toBeInstanceOf(Date);
  await expect(journal.stage([{ issue: 7, facts: [{ type: 'x', v: 2 }], open: true }])).rejects.toThrow('"v"');
});

test('gives the same object until the job changes, and reads only what is new', async () => {
  const { journal, record } = await started();
  const before = await journal.read(7);
  await record([A], { issue: 8, open: false });
  expect(await journal.read(7)).toBe(before);
  await record([A]);
  expect((await journal.read(7)).facts[0]).toBe(before.facts[0]);
  expect([await journal.openIssues(), await journal.issues()]).toEqual([[7], [7, 8]]);
});

test('reads its own writes without git', async () => {
  const { mirror, journal, record } = await started();
  await record([A]);
  mirror.objects.release();
  rmSync(mirror.dir, { recursive: true });
  expect((await journal.read(7)).facts).toEqual([A, B, C, A]);
  expect(await journal.openIssues()).toEqual([7]);
});

test('a commit that lost the race was never seen', async () => {
  const { journal, record, another } = await started();
  await journal.stage([{ issue: 7, facts: [A, A], open: true }]);
  journal.moveTo(await record([B], { by: another() }));
  expect(await journal.read(7)).toEqual({ facts: [A, B, C, B], integrity: 'intact' });
});

test.each([
  ['an edited fact', ([a, b, c]) => [a, b.replace('"b"', '"x"'), c], 3],
  ['a missing line', ([a, , c]) => [a, c], 2],
  ['a missing first line', ([, b, c]) => [b, c], 2],
  ['reordered lines', ([a, b, c]) => [a, c, b], 3],
  ['a repeated line', (lines) => [...lines, lines[2]], 4],
  ['a line that is not JSON', (lines) => [...lines, 'oops'], 3],
  ['an unsigned acceptance', (lines) => [...lines, '{"type":"accepted","v":1}'], 4],
])('%s is forged until accepted', async (_, change, count) => {
  const { journal, record, another, tamper } = await started();
  await tamper(change);
  expect(await journal.read(7)).toMatchObject({ integrity: 'forged', facts: { length: count } });
  await record([A]);
  expect((await journal.read(7)).integrity).toBe('forged');
  await record([ACCEPTED, B]);
  for (const reader of [journal, another()]) {
    expect(await reader.read(7)).toMatchObject({ integrity: 'intact', facts: { length: count + 3 } });
  }
  await tamper((lines) => lines.slice(1));
  expect((await another().read(7)).integrity).toBe('forged');
});

test('facts do not carry to another issue or repository', async () => {
  const { journal, another, tamper } = await started();
  await tamper((lines) => lines, journalPaths.facts(8));
  expect((await journal.read(8)).integrity).toBe('forged');
  expect((await another(['key'], 2).read(7)).integrity).toBe('forged');
});

test('keys rotate, and acceptance is the way back from a lost one', async () => {
  const { journal, record, another } = await started();
  journal.moveTo(await record([A], { by: another(['new', 'key']) }));
  expect((await another(['new', 'key']).read(7)).integrity).toBe('intact');
  const keyless = another(['new']);
  expect((await keyless.read(7)).integrity).toBe('forged');
  await record([ACCEPTED], { by: keyless });
  expect((await keyless.read(7)).integrity).toBe('intact');
});

test('a rewind holds until any process accepts it, and that acceptance serves once', async () => {
  const { journal, record, another, early } = await started();
  journal.moveTo(early);
  expect(await journal.read(7)).toEqual({ facts: [A], integrity: 'rewound' });
  await record([C, C, C]);
  expect((await journal.read(7)).integrity).toBe('rewound');

  const accepted = await record([ACCEPTED], { by: another() });
  journal.moveTo(accepted);
  expect((await journal.read(7)).integrity).toBe('intact');
  await record([B]);
  journal.moveTo(accepted);
  expect((await journal.read(7)).integrity).toBe('rewound');
});

test('a job stays listed when the whole journal is deleted', async () => {
  const { journal } = await started();
  journal.moveTo(undefined);
  expect(await journal.openIssues()).toEqual([7]);
  expect(await journal.read(7)).toEqual({ facts: [], integrity: 'rewound' });
});

test('a newer format is left untouched', async () => {
  const { journal, record, tamper } = await started();
  await tamper((lines) => [...lines, '{"type":"d","v":2}']);
  expect((await journal.read(7)).integrity).toBe('newer');
  await expect(record([ACCEPTED])).rejects.toThrow('newer Slipway');
});

test('readers without a key get facts, status and files', async () => {
  const { mirror, journal } = await started();
  const status = {
    issue: 8,
    seq: 1,
    pullRequest: null,
    stage: 'shipped',
    waitingFor: null,
    holds: [],
    decisions: [],
    spentUsd: 0,
    sprints: [],
  };
  const tip = await journal.stage(
    [{ issue: 8, facts: [A], open: false, status }],
    new Map([['orders/8-1.json', '{}']]),
  );
  expect(await readJobs(mirror, tip)).toEqual([
    { issue: 7, open: true, facts: [A, B, C] },
    { issue: 8, open: false, facts: [A] },
  ]);
  expect(await readJobs(mirror, tip, 9)).toEqual([]);
  expect([await readStatus(mirror, tip, 8), await readStatus(mirror, tip, 9)]).toEqual([status, undefined]);
  expect(String(await mirror.read(tip, 'orders/8-1.json'))).toBe('{}');
});
