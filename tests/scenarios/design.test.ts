import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { Role } from '../../src/schema/role.ts';
import { answer } from '../support/model-server.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { claudeOnRunner, passing } from '../support/stack/claude.ts';
import { finding, grades, sprint, startStack } from '../support/stack/stack.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const JUDGED_BY_CLAUDE = { 'design-evaluator': { engine: 'claude' } };
const BROWSER = findBrowser();

const page = (body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Bakery</title><main><h1>Bakery</h1>${body}</main></html>\n`;
const BAD_PAGE =
  page(`<div style="width:600px;background:#fdd">Opening hours, in a row too long for any phone to show</div>
<p style="color:#ccc">Faint prices</p><a href="menu.html">Menu</a>`);
const SERVER = `import { createServer } from 'node:http';
import { page } from './src/shop.js';

createServer((request, response) => {
  response.writeHead(request.url === '/shop' ? 200 : 404, { 'content-type': 'text/html' }).end(page);
}).listen(process.env.PORT, '127.0.0.1');
`;

const widthOf = ({ data }) => Buffer.from(data, 'base64').readUInt32BE(16);
const isLanded = ({ sprints }) => sprints[0]?.status === 'landed';

describe.skipIf(!has(BROWSER ?? 'chromium'))('with a browser', () => {
  test('a bad page is reported with evidence, and the model sees the screenshots that people can download', async () => {
    const { github, requestsOf } = await claudeOnRunner({
      'design-evaluator': (request) => {
        const findings = request.prompt.includes('color-contrast') ? [finding({ cause: 'ui', title: 'Faint' })] : [];
        return [answer({ ...passing(request), grades: grades(4), findings })];
      },
    });
    const stack = await startStack({
      github: { ...github, runnerEnv: { ...github.runnerEnv, CHROME_PATH: BROWSER } },
      sandbox: hasSandbox(),
      config: { roles: JUDGED_BY_CLAUDE },
      plan: { sprints: [sprint(1, { file: 'site/index.html', url: 'site/index.html' })] },
      agents: { 'ui-builder': (turn) => turn.write({ 'site/index.html': turn.attempt === 1 ? BAD_PAGE : page('') }) },
    });
    const job = await stack.repo.openIssue();
    await job.driveTo(isLanded);

    const [bad, good] = job.evidence('design-evaluator');
    const verdictOn = ({ commit }) =>
      job.until(async () => (await job.checks(commit)).find(({ name }) => name.endsWith('design evaluator')));
    const { conclusion, output } = await verdictOn(bad);
    expect(conclusion).toBe('failure');
    expect(output.text).toMatch(/at 375 px\s+- Overflows by \d+ px\n.*contrast.*\n(.*\n)*?.*Broken link: .*menu\.html/);
    expect((await verdictOn(good)).output.text).not.toContain('⚠️');

    const [, artifact] = /Download the screenshots\]\(\S+\/artifacts\/(\d+)/.exec(output.text);
    const zip = await fetch(`${stack.github.apiUrl}/repos/owner/tally/actions/artifacts/${artifact}/zip`, {
      headers: { authorization: `token ${stack.github.tokens.owner}` },
    });
    const files = unzipSync(new Uint8Array(await zip.arrayBuffer()));
    const { images } = requestsOf('design-evaluator')[0];
    expect(images.map(widthOf)).toEqual([375, 1280]);
    expect(images.map(({ data }) => data)).toEqual(
      bad.pages.map(({ screenshot }) => Buffer.from(files[screenshot]).toString('base64')),
    );
  });

  test('a page of the running app is photographed through `commands.serve`', async () => {
    const { github, requestsOf } = await claudeOnRunner();
    const { repo, agents } = await startStack({
      github: { ...github, runnerEnv: { ...github.runnerEnv, CHROME_PATH: BROWSER } },
      sandbox: hasSandbox(),
      files: { 'server.js': SERVER },
      config: { roles: JUDGED_BY_CLAUDE, commands: { serve: 'node server.js' } },
      plan: { sprints: [sprint(1, { file: 'src/shop.js', kind: 'ui', url: '/shop' })] },
      agents: {
        'ui-builder': (turn) =>
          turn.write({ 'src/shop.js': `export const page = ${JSON.stringify(page('<a href="/gone">Gone</a>'))};\n` }),
      },
    });
    const job = await repo.openIssue();
    await job.driveTo(isLanded);

    const [{ images, prompt }] = requestsOf('design-evaluator');
    expect(images.map(widthOf)).toEqual([375, 1280]);
    expect(prompt).toMatch(/"url":"\/shop".*"brokenLinks":\["[^"]*\/gone/);
    expect(agents.turns('evaluator')).toHaveLength(1);
  });

  test('the doc writer makes a landing page, terms and a PDF, and hears why a print failed', async () => {
    const pages = { landing: 'docs/index.html', terms: 'docs/terms.html', pdf: 'docs/terms.pdf' };
    const { repo, agents } = await startStack({
      plan: { pages },
      agents: {
        'doc-writer'(turn) {
          turn.honestly();
          turn.write({ [pages.landing]: page(`<a href="terms.pdf">Terms</a> Draft ${turn.attempt}`) });
          if (turn.attempt > 1) turn.write({ [pages.terms]: page('<p>Pay within a month.</p>') });
        },
        'design-evaluator': [{ grades: grades(3.5) }],
      },
    });
    const job = await repo.openIssue();
    await job.driveTo('shipped');

    const [, second, third] = agents.turns('doc-writer');
    expect(second.prompt).toMatch(/docs\/terms\.pdf could not be printed from docs\/terms\.html: \S/);
    expect(third.prompt).not.toContain('could not be printed');
    expect(third.findings).toMatchObject([{ title: 'The design is below the bar' }]);
    expect(repo.file(pages.pdf)).toMatch(/^%PDF-/);
    const seen = job.evidence('design-evaluator').at(-1).pages;
    expect(seen.map(({ url, brokenLinks }) => [url, ...brokenLinks])).toEqual(
      [pages.landing, pages.landing, pages.terms, pages.terms].map((url) => [url]),
    );
  });
});

test('without a browser, a page is held and never judged', async () => {
  const { repo, agents } = await startStack({
    github: { runnerEnv: { CHROME_PATH: '/nowhere/chrome' } },
    plan: { sprints: [sprint(1, { file: 'index.html', url: 'index.html' })] },
  });
  const job = await repo.openIssue();

  expect((await job.held('unequipped')).comment).toMatch(/`slipway runner` on the runner[^]*\/slipway retry 1/);
  expect(agents.turns('design-evaluator')).toEqual([]);
  expect(job.files()).not.toContain('index.html');
});

test('the files and images that an issue names reach every role', async () => {
  const seen = new Map();
  const look = (turn) => {
    turn.honestly();
    seen.set(
      turn.role,
      turn.images?.map((path) => readFileSync(path, 'base64')),
    );
  };
  const { repo, github, agents } = await startStack({
    files: { 'facts/prices.md': 'A loaf costs 4.20.\n' },
    plan: { sprints: [sprint(1, ['src/shop.js', 'site/look.css'], { complexity: 'complex' })] },
    agents: Object.fromEntries(Role.options.map((role) => [role, look])),
  });
  const image = github.attach(new Blob([Buffer.from(PIXEL, 'base64')], { type: 'image/png' }));
  const job = await repo.openIssue({
    body: `/slipway prd\n\nSell what \`facts/prices.md\` lists.\n\n![Sketch](${image})`,
  });
  await job.driveTo('ship');

  expect(Object.fromEntries(seen)).toEqual(Object.fromEntries(Role.options.map((role) => [role, [PIXEL]])));
  for (const { prompt } of agents.turns()) expect(prompt).toContain('A loaf costs 4.20.');
});
