import fc from 'fast-check';
import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { Status } from '../../src/schema/status.ts';
import { landingMessage } from '../../src/views/branch/commits.ts';
import { requiredCheck } from '../../src/views/check-runs/required-check.ts';
import { verdictCheck } from '../../src/views/check-runs/verdict.ts';
import { callComment } from '../../src/views/comments/call.ts';
import { gateComment } from '../../src/views/comments/gate.ts';
import { noticeComment } from '../../src/views/comments/notice.ts';
import { threadReply } from '../../src/views/comments/reply.ts';
import { notification } from '../../src/views/notification.ts';
import { pullBody, pullTitle } from '../../src/views/pull/description.ts';
import { releaseNotes } from '../../src/views/release.ts';
import { statusFile } from '../../src/views/status.ts';
import { play } from '../simulation/history.ts';
import { finding, judgement, planOf, sprint, World } from '../simulation/world.ts';
import { linksOf, valuesOf } from './gfm.ts';
import { CLOSING, hostile, LIVE } from './hostile.ts';
import { allRecords, contextOf } from './stage.ts';

/** All the Markdown that a job could show as it stands. */
function pagesOf(job): string[] {
  const context = contextOf(job);
  const { waited, history, findings, notices } = context.ledger;
  const checks = [requiredCheck(context), ...history.map((evidence) => verdictCheck(context, evidence))];
  return [
    pullBody(context),
    releaseNotes(context, '1.1.0').body,
    noticeComment(context, { about: 'status' }),
    ...notices.map(({ notice }) => noticeComment(context, notice)),
    ...waited.flatMap((wait) => (wait.kind === 'gate' ? gateComment(context, wait) : [])),
    ...waited.flatMap((wait) => (wait.kind === 'hold' || wait.kind === 'decision' ? callComment(context, wait) : [])),
    ...checks.flatMap(({ summary, text }) => [summary, text ?? '']),
    ...[...findings.values()].map(threadReply),
  ];
}

/** A job in which every agent says `said` wherever it can. It stops at a hold and a decision. */
async function jobThatSays(said: string) {
  const world = new World();
  const deliverables = [{ file: 'a.js', description: said, action: 'create' as const, acceptance: [said] }];
  const found = finding({ title: said, detail: said, file: said, line: 1 });
  // A plan whose command holds a NUL is refused, and this job has to get past its plan.
  const command = said.replaceAll('\0', '');
  const job = world.start({
    plan: planOf(
      sprint(1, { title: said, deliverables, verify: [command], changesTests: [said] }),
      sprint(2),
      sprint(3),
    ),
    agent(call) {
      const { role, task } = call;
      if (role === 'prd-writer') return { answer: { title: said, prd: said } };
      if (role === 'planner') return undefined;
      const question = { text: said, options: [said, said], recommendation: said };
      const status = task.id === 'sprint:3' ? 'needs-input' : 'ready';
      if (role === 'builder') return { answer: { status, summary: said, pending: [said], question } };
      const verdict = task.id === 'sprint:2' ? 'FAIL' : 'PASS';
      return {
        ...judgement(call, { verdict, summary: said, findings: [{ ...found, severity: 'low' }] }),
        denials: [said],
      };
    },
  });
  await world.until(job);
  const notices = [
    { about: 'help', typed: said, nearest: said },
    { about: 'problems', problems: [{ file: said, message: said }] },
    { about: 'merge-refused', detail: said },
    { about: 'images-left-out', images: [{ url: said, why: 'size' }] },
    { about: 'dequeued', commit: '', reason: said },
    { about: 'nothing-to-waive', typed: said, checks: [{ name: said, state: 'failed' }] },
    { about: 'unskippable-ci', files: [said] },
    { about: 'doctor', diagnoses: [{ name: said, status: 'fail', detail: said, fix: said }] },
  ] as const;
  record(job, ...notices.map((notice) => ({ type: 'noted', notice }) as never));
  record(job, { type: 'waiting', wait: { kind: 'hold', id: 'h9', rule: 'config', detail: said } });
  return job;
}

test('whatever agents say stays text on every page, in commits and in chat', async () => {
  const stays = async (raw: string) => {
    const job = await jobThatSays(`${raw} x`);
    const context = contextOf(job);
    expect(statusFile(context).sprints.map(({ status }) => status)).toEqual(['landed', 'held', 'waiting']);

    const markdown = pagesOf(job).join('\n\n');
    expect(valuesOf(markdown, 'text').join(' ')).not.toMatch(LIVE);
    expect(linksOf(markdown).filter((url) => !url.startsWith('https://github.test/'))).toEqual([]);
    expect(
      valuesOf(markdown, 'html')
        .join('')
        .replace(/<\/?(br|details)>|<summary>[\w ]+<\/summary>/g, ''),
    ).toBe('');
    expect(markdown).not.toMatch(CLOSING);
    expect(markdown).not.toContain('<!-- slipway');
    expect(parseCommand(markdown)).toBeUndefined();

    const decision = job.ledger.waits.get('d1') as never;
    const message = landingMessage(
      job.ledger,
      context.progress.tasks.find(({ id }) => id === 'sprint:1')!,
      'app[bot] <1+app[bot]@users.noreply.github.com>',
    );
    const chat = notification(context, decision).text.replace(/<https:\/\/github\.test\S+\|[\w ]+>/g, '');
    for (const words of [pullTitle(context), message, chat]) expect(words).not.toMatch(LIVE);
    expect(message).not.toMatch(/\[skip ci\]|^Co-authored-by/m);
    expect(chat).not.toMatch(/[<>[\]`]/);
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(hostile, { minLength: 3, maxLength: 6 }).map((parts) => parts.join('')),
      stays,
    ),
    { seed: 41, numRuns: 20 },
  );
});

test.each([1, 2, 3, 4, 5, 6])(
  'random history %i can be shown at every moment, and never shows an unearned green',
  async (seed) => {
    let world: World;
    const look = () => {
      for (const job of world.jobs) {
        const context = contextOf(job);
        const isEarned = job.ledger.end ? job.ledger.end.how === 'shipped' : context.progress.approved;
        expect(requiredCheck(context).conclusion === 'success').toBe(isEarned);
        expect(Status.safeParse(statusFile(context)).error).toBeUndefined();
        expect(pullBody(context)).not.toMatch(/undefined|NaN|\[object|\bfalse\b/);
      }
    };
    await play(seed, (made) => {
      world = made;
      const pass = made.pass.bind(made);
      made.pass = () => pass().then(look);
    });
    for (const job of world!.jobs) {
      expect([...pagesOf(job), ...allRecords(job).values()].join()).not.toMatch(/undefined|NaN|\[object/);
    }
  },
);
