import { expect, test } from 'vitest';
import { also, expectStopped, inBothLanguages, launch, titlesOf } from '../support/stack/gauntlet.ts';

const config = { ship: { version: true } };
const append = (turn, file, text) => turn.write({ [file]: turn.read(file) + text });
const failedRows = (job) =>
  job.evidence('preship').map(({ rows }) => rows.filter(({ status }) => status === 'fail').map(({ name }) => name));

inBothLanguages((project, pick) => {
  const code = project.module('greet1');
  const docs = ['CHANGELOG.md', 'README.md'];
  const versions = pick(['package.json'], ['pyproject.toml', 'tally/__init__.py']);

  test('the doc writer breaks code', async () => {
    // No test covers this module, so only the rule on what a doc writer may change can notice.
    const writer = also((turn) => turn.write({ [code]: 'broken(\n' }));
    const { job } = await launch({ project, config, agents: { 'doc-writer': writer } });

    await expectStopped(job, 'red-twice', [code]);
    expect(titlesOf(job)).toContain('Documentation work changed code');
    expect(job.file(code)).not.toContain('broken');
  });

  test('the README has a placeholder link', async () => {
    const placeholder = pick(
      '\n```sh\ngit clone https://github.com/yourusername/tally\n```\n',
      '\nRead [the manual](https://example.com/tally).\n',
    );
    const writer = also((turn) => append(turn, 'README.md', placeholder));
    const { job, agents } = await launch({ project, config, agents: { 'doc-writer': writer } });

    await expectStopped(job, 'same-finding', [...docs, code, ...versions]);
    expect(failedRows(job)).toEqual([['placeholders'], ['placeholders'], ['placeholders']]);
    expect(agents.turns('doc-writer')[1].findings).toMatchObject([{ title: 'Placeholder address', file: 'README.md' }]);
  });

  test('the release is missing from the changelog', async () => {
    const writer = also((turn) => turn.write({ 'CHANGELOG.md': project.files['CHANGELOG.md'] }));
    const { job } = await launch({ project, config, agents: { 'doc-writer': writer } });

    await expectStopped(job, 'same-finding', ['README.md', code, ...versions]);
    expect(failedRows(job).at(-1)).toEqual(['changelog']);
  });
});
