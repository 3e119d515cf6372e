import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { launch } from 'puppeteer-core';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { append } from '../../src/journal/chain.ts';
import { Seal } from '../../src/journal/line.ts';
import { runningMs } from '../../src/pipeline/stopping-rules/clock.ts';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { reportOf } from '../../src/views/report/figures.ts';
import { reportPage } from '../../src/views/report/page.ts';
import { terminalReport } from '../../src/views/report/terminal.ts';
import { build, newcomer } from '../host/cli.ts';
import { World } from '../simulation/world.ts';
import { has } from '../support/needs.ts';
import { habitTracker } from './stage.ts';

const reportOn = (...jobs) => reportOf(jobs.map(({ ledger, unsaved }) => ({ issue: ledger.issue, facts: unsaved })));

async function shippedJob() {
  const { world, job } = habitTracker({ setbacks: 3 });
  await world.until(job, 'plan');
  world.sleep(600);
  world.requestChanges(job, { text: 'Smaller' });
  await world.until(job);
  world.sleep(20);
  world.command(job, { name: 'retry', text: '' });
  await world.ship(job);
  return job;
}

test("a job's timeline adds up to its spend and its running time", async () => {
  const job = await shippedJob();
  const report = reportOn(job);
  expect(report.jobs[0].runningSeconds * 1000).toBe(runningMs(job));
  expect(report.stages.reduce((sum, { spentUsd }) => sum + spentUsd, 0)).toBeCloseTo(job.ledger.spentUsd);
  expect(terminalReport(report)).toMatchInlineSnapshot(`
    "#1 A habit tracker
    shipped · $7.49 · 1h 11m running · 23 orders

    PRD · PRD writer                   █·················              2m  $0.21
    PRD · architect                    ·█················  PASS        2m  $0.21
    ◇ PRD gate · waited 0s
    plan · planner                     ·█················              2m  $0.21
    ◇ plan gate · waited 10h 0m
    plan · planner · attempt 2         ··█···············              2m  $0.21
    ◇ plan gate · waited 0s
    sprint 1 · builder                 ··██··············              7m  $0.62
    sprint 1 · evaluator               ····█·············  PASS        2m  $0.21
    sprint 2 · builder                 ····██············              8m  $0.62
    sprint 3 · UI builder              ····███···········              9m  $0.62
    sprint 2 · evaluator               ······█···········  NEEDS_WORK  2m  $0.21
    sprint 3 · design evaluator        ·······█··········  PASS        2m  $0.21
    sprint 2 · builder · attempt 2     ·······██·········              8m  $0.62
    sprint 2 · evaluator · attempt 2   ·········█········  NEEDS_WORK  2m  $0.21
    sprint 2 · builder · attempt 3     ·········██·······              8m  $0.62
    sprint 2 · evaluator · attempt 3   ···········█······  NEEDS_WORK  2m  $0.21
    ◇ held: same-finding · waited 20m
    sprint 2 · builder · attempt 4     ············██····              8m  $0.62
    sprint 2 · evaluator · attempt 4   ··············█···  PASS        2m  $0.21
    landing · checks                   ··············█···  PASS        0s  $0.00
    sprint 4 · builder                 ··············██··              6m  $0.62
    sprint 4 · evaluator               ················█·  PASS        2m  $0.21
    review · quality reviewer          ················█·  PASS        2m  $0.21
    review · UX reviewer               ················█·  PASS        2m  $0.21
    docs · doc writer                  ·················█              2m  $0.21
    docs · design evaluator            ·················█  PASS        2m  $0.21
    ◇ ship gate · waited 0s

    Stage   Orders  Attempts per task  Runner time  Spend
    PRD          2                1.0           4m  $0.42
    plan         2                2.0           4m  $0.42
    build       15                1.8        1h 8m  $5.81
    review       2                1.0           4m  $0.42
    docs         2                1.0           4m  $0.42

    Cause         Holds
    same-finding      1

    Gate       Reviews  Led to a change  Unchanged in a row
    PRD gate         1           0 (0%)                   1
    plan gate        1         1 (100%)                   0
    ship gate        1           0 (0%)                   1"
  `);
});

test('suggests notify after 20 approvals in a row without a change, and never for the ship gate', async () => {
  const world = new World();
  const suggested = () => terminalReport(reportOn(...world.jobs)).match(/gates\.\w+(?= to notify)/g);
  for (let jobs = 0; jobs < 20; jobs += 1) {
    expect(suggested()).toBeNull();
    await world.ship(world.start());
  }
  expect(suggested()).toEqual(['gates.prd', 'gates.plan']);

  const job = world.start();
  await world.until(job, 'prd');
  world.editPrd(job, '# Something else');
  expect(suggested()).toEqual(['gates.plan']);
});

describe('the command', () => {
  beforeAll(build);

  test('reads the journal from any clone', async () => {
    const job = await shippedJob();
    const { folder } = newcomer();
    const [origin, clone] = [folder('origin'), folder('clone')];
    await origin.git('init');
    origin.write({ [journalPaths.facts(1)]: append('', job.unsaved, new Seal(['key'], 1, 1)) });
    await origin.git('add', '.');
    await origin.git('commit', '-m', 'Facts');
    await clone.git('clone', origin.cwd, '.');
    expect((await clone.slipway('report')).stdout).toContain('no jobs yet');

    await origin.git('update-ref', JOURNAL_REF, 'HEAD');
    const { stdout, stderr } = await clone.slipway('report', '1', '--json', '--html', 'page.html');
    expect([JSON.parse(stdout), stderr]).toEqual([reportOn(job), '']);
    expect(readFileSync(join(clone.cwd, 'page.html'), 'utf8')).toBe(reportPage(reportOn(job)));
    expect(await clone.slipway('report', '2')).toMatchObject({ exitCode: 3, stdout: '' });
  });
});

test.skipIf(!findBrowser() && !has('chromium'))(
  'the page draws its chart to scale, on a phone too, and loads nothing',
  async () => {
    const report = reportOn(await shippedJob());
    const [job] = report.jobs;
    job.title = '</summary><img src="//pixel.invalid/a">';
    const browser = await launch({
      executablePath: findBrowser(),
      pipe: true,
      args: ['--no-sandbox', '--host-resolver-rules=MAP * ~NOTFOUND'],
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.setContent(reportPage(report));
    await page.evaluate(axe.source);

    for (const [width, scheme] of [
      [375, 'dark'],
      [1280, 'light'],
    ] as const) {
      await page.setViewport({ width, height: 800 });
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
      const starts = await page.$$eval('.bar', (bars) =>
        bars.map((bar) => {
          const track = bar.parentElement!.getBoundingClientRect();
          return (bar.getBoundingClientRect().left - track.left) / track.width;
        }),
      );
      expect(starts).toEqual(
        job.orders.map(({ offsetSeconds }) => expect.closeTo(offsetSeconds / job.runningSeconds, 2)),
      );
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
      expect(await page.evaluate('axe.run().then(({ violations }) => violations.map(({ id }) => id))')).toEqual([]);
    }
    expect(await page.$eval('summary strong', ({ textContent }) => textContent)).toBe(`#1 ${job.title}`);
    expect(requests).toEqual([]);
  },
);

test('green machine checks do not pass an order whose judge gave no verdict', async () => {
  const world = new World();
  const job = world.start({ route: 'plan', agent: ({ role }) => (role === 'evaluator' ? { answer: {} } : undefined) });
  await world.until(job);
  const judged = reportOn(job).jobs[0].orders.filter(({ actor }) => actor === 'evaluator');
  expect(judged.map(({ outcome }) => outcome)).toEqual(['malformed', 'malformed']);
});
