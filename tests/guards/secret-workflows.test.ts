import { expect, test } from 'vitest';
import { secretWorkflows } from '../../src/guards/secret-workflows.ts';

const find = (files) =>
  secretWorkflows(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), {
    head: 'slipway/issue-12',
    base: 'main',
  });
const running = (run, on = 'push') => `on: ${on}\njobs:\n  test:\n    steps:\n      - run: |\n          ${run}\n`;
const USE = 'test ${{ secrets.KEY }}';
const COUNTS = [{ file: 'ci.yml', skippable: true }];

test.each([
  [USE, true],
  ["test ${{ secrets['KEY'] }}", true],
  ['test ${{ toJSON(secrets) }}', true],
  ['test ${{ Secrets[matrix.name] }}', true],
  ["test ${{ format('{{0}}{0}', secrets.KEY) }}", true],
  ['test ${{ secrets.PAT || secrets.GITHUB_TOKEN }}', true],
  ['test ${{ secrets.GITHUB_TOKEN_2 }}', true],
  ["test ${{ secrets.GITHUB_TOKEN }} ${{ secrets['github_token'] }} ${{ github.token }}", false],
  ["cat secrets.txt ${{ steps.secrets.outputs.file }} ${{ hashFiles('secrets') }}", false],
])('%s reads a secret: %s', (run, counts) => {
  expect(find({ 'ci.yml': running(run) })).toEqual(counts ? COUNTS : []);
});

test.each([
  ['[workflow_dispatch, pull_request]', true],
  ['{ push: { branches: ["**"] } }', true],
  ['{ push: { branches: ["slipway/issue-[0-9]+"] } }', true],
  ['{ push: { branches-ignore: [main], tags: ["v*"] } }', true],
  ['{ push: { paths: ["src/**"] } }', true],
  ['{ pull_request: { branches: main } }', true],
  ['{ push: { branches: ["+"] } }', true],
  ['{ push: { branches: [main, "*"] } }', false],
  ['{ push: { branches: ["**", "!slipway/**"] } }', false],
  ['{ push: { branches-ignore: ["slipway/*"] } }', false],
  ['{ push: { tags: ["v*"] } }', false],
  ['{ pull_request: { branches: ["release/**"] } }', false],
  ['[schedule, release, workflow_call, merge_group]', false],
  ['[pull_request_target, issue_comment, workflow_run]', false],
])('a secret on %s reaches the branch: %s', (on, counts) => {
  expect(find({ 'ci.yml': running(USE, on) })).toEqual(counts ? COUNTS : []);
});

test.each([
  ['pull_request_target', false],
  ['[push, pull_request_review]', false],
  ['deployment_status', false],
  ['workflow_run', true],
])('a marker stops a workflow on %s that fetches the branch: %s', (on, skippable) => {
  const run = `git checkout \${{ github.event.pull_request.head.sha }} && ${USE}`;
  expect(find({ 'ci.yml': running(run, on) })).toEqual([{ file: 'ci.yml', skippable }]);
});

test('a called workflow counts through its caller, if it inherits secrets or has an environment', () => {
  const caller = 'on: push\njobs:\n  call:\n    uses: ./.github/workflows/called.yml\n';
  const called = running(USE, 'workflow_call');
  expect(find({ 'ci.yml': caller, 'called.yml': called })).toEqual([]);
  expect(find({ 'ci.yml': `${caller}    secrets: inherit\n`, 'called.yml': called })).toEqual(COUNTS);
  expect(find({ 'ci.yml': caller, 'called.yml': `${called}    environment: staging\n` })).toEqual(COUNTS);
});

test("an unreadable workflow counts; a comment and Slipway's own workflow do not", () => {
  expect(find({ 'ci.yml': 'on: [push' })).toEqual(COUNTS);
  expect(
    find({ 'ci.yml': `# ${USE}\n${running('true')}`, 'off.yml': '# on: push\n', 'slipway.yml': running(USE) }),
  ).toEqual([]);
});
