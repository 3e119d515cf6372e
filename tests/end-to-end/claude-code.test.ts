import { expect, test } from 'vitest';
import { hasSandbox } from '../support/needs.ts';
import { claudeOnRunner } from '../support/stack/claude.ts';
import { startStack } from '../support/stack/stack.ts';

test('Claude Code, with its own tools, takes an issue to a merge', async () => {
  const { github, requestsOf } = await claudeOnRunner();
  const { repo } = await startStack({
    github,
    config: { engine: 'claude' },
    files: { 'AGENTS.md': 'Prefer arrow functions.\n' },
    sandbox: hasSandbox(),
  });
  const job = await repo.openIssue();
  const { spentUsd } = await job.driveTo('shipped');

  expect(repo.file('src/greet.js')).toContain('Hello');
  expect(repo.file('README.md')).toContain('and greets people');
  expect(requestsOf('builder').at(-1).results.at(-1)).toMatch(/pass 3/);
  expect(requestsOf('evaluator').at(-1).results).toEqual(['src/greet.js\ntest/greet.test.js']);
  expect(JSON.stringify(requestsOf('evaluator'))).not.toContain('Greets by name.');
  for (const role of ['planner', 'builder', 'evaluator', 'doc-writer', 'design-evaluator']) {
    expect(requestsOf(role)[0].prompt).toContain('Prefer arrow functions.');
  }
  expect(job.facts('closed').map(({ ending, estimated, denials }) => [ending, estimated, denials])).toEqual(
    Array.from({ length: 5 }, () => ['complete', false, undefined]),
  );
  expect(spentUsd).toBeGreaterThan(0);
}, 600_000);
