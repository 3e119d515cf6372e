import { describe, expect, test } from 'vitest';
import { isListeningOnHost } from '../../src/runner/sandbox/forwarding.ts';
import { startAction } from '../runner/action-process.ts';
import { counter, freePort } from '../runner/counter.ts';
import { hasPostgres, postgresAt, startPostgres } from '../runner/postgres.ts';
import { check, SANDBOXED, World } from '../runner/world.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { also, expectShipped, launch } from '../support/stack/gauntlet.ts';

const statuses = ({ checks }) => checks.map(({ status }) => status);

describe.skipIf(!hasPostgres() || !hasSandbox())('PostgreSQL', () => {
  test.each([true, false])('is migrated by set-up, which is not flaky for it (sandbox: %s)', async (enabled) => {
    const port = await freePort();
    const { run, ready, sql } = postgresAt(port);
    const result = await new World().run({
      // Listing the service's own port does no harm.
      sandbox: { ...SANDBOXED, enabled, network: [`127.0.0.1:${port}`] },
      checks: [
        check(sql('create table t (n int)'), 'setup'),
        { kind: 'service', name: 'db', run, ready },
        check(sql('insert into t values (42)')),
        check(sql('select n from t', 'localhost')),
      ],
    });
    expect(statuses(result)).toEqual(['passed', 'passed', 'passed', 'passed']);
    expect(result.checks[3].output).toBe('42\n');
    expect(await isListeningOnHost(port)).toBe(false);
  });

  test('is reached by the tests if set-up starts it', async () => {
    const { daemon, sql } = postgresAt(await freePort());
    const checks = [check(`${daemon} && ${sql('create table t as select 7')}`, 'setup'), check(sql('table t'))];
    expect((await new World().run({ sandbox: SANDBOXED, checks })).checks[1]).toMatchObject({
      status: 'passed',
      output: '7\n',
    });
  });

  test('a plain client reaches a listed port of the machine, and no other', async () => {
    const { port, sql } = await startPostgres();
    const checks = [check(sql('select 1')), check(sql('select 2', 'localhost'))];
    const listing = (...network) => new World().run({ sandbox: { ...SANDBOXED, network }, checks });
    for (const host of ['127.0.0.1', 'localhost'])
      expect((await listing(`${host}:${port}`)).checks.map(({ output }) => output)).toEqual(['1\n', '2\n']);
    expect(statuses(await listing(`127.0.0.1:${await freePort()}`))).toEqual(['failed', 'failed']);
  });

  test('serves a whole job: its checks, its builder and its judge', async () => {
    const { run, ready, sql } = postgresAt(await freePort());
    const config = {
      services: [{ name: 'db', run, ready }],
      commands: { test: `${sql('create table t as select 7')} && node --test` },
    };
    const seen = [];
    const asking = (query) => also(async (turn) => seen.push((await turn.run(sql(query))).output));
    const { job } = await launch({ config, agents: { builder: asking('select 1'), evaluator: asking('table t') } });
    await expectShipped(job);
    expect(seen).toEqual(['1\n', '7\n']);
  });
});

test.skipIf(!hasSandbox() || !has('chromium'))('the server behind a photographed page reaches a service', async () => {
  const { port, service } = await counter();
  const world = new World({
    'serve.cjs': `require('http').createServer((_, reply) => require('net').connect(${port}).pipe(reply.setHeader('content-type', 'text/html'))).listen(process.env.PORT)`,
  });
  const action = await startAction(world, {
    sandbox: SANDBOXED,
    checks: [service],
    capture: { serve: 'node serve.cjs', urls: ['/'] },
  });
  const { pages } = await action.result;
  expect(pages.length).toBeGreaterThan(0);
  for (const page of pages) expect(page).toHaveProperty('screenshot');
});
