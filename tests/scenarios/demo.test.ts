import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { packagePath } from '../../src/schema/package.ts';
import { newcomer } from '../host/cli.ts';
import { has, hasSandbox } from '../support/needs.ts';

async function runDemo({ home, env }, variables = {}) {
  const options = { env: { ...env, TMPDIR: home, ...variables }, extendEnv: false, stdin: 'ignore' } as const;
  const { stdout, stderr } = await execa(process.execPath, [packagePath('dist/slipway.js'), 'demo'], options);
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^The agent in this demo is scripted/);
  expect(stdout.match(/the demo approves for you/g)).toHaveLength(3);
  expect(stdout).toMatch(/capture your intent\?[^]*scope look right\?[^]*Ready to ship\?[^]*shipped[^]*pass 8/);
  expect(stdout.match(/\S+ \d · evaluator: NEEDS_WORK/g)).toEqual(['sprint 1 · evaluator: NEEDS_WORK']);
  expect(stdout).toMatch(/sprint 1 · builder\n.*sprint 2 · builder\n/);

  const product = /passing tests are in (.+)/.exec(stdout)![1];
  const moon = await execa(process.execPath, ['moon.js', '1969-07-20'], { cwd: product });
  expect(moon.stdout).toContain('Waxing crescent');
  expect(readdirSync(join(product, '..'))).toEqual(['moon']);
  return { stdout, hasLandingPage: existsSync(join(product, 'docs/index.html')) };
}

test.skipIf(!hasSandbox() || !(findBrowser() || has('chromium')))('the demo ships its product', async () => {
  const { stdout, hasLandingPage } = await runDemo(newcomer(), { CHROME_PATH: findBrowser() });
  expect(stdout).not.toContain('going on without');
  expect(hasLandingPage).toBe(true);
});

test('with only Node, git and the base system, it says what it leaves out and ships the rest', async () => {
  const person = newcomer();
  const bin = person.folder('bin').cwd;
  for (const program of ['git', 'sh', 'env', 'true', 'cat', 'head', 'sleep', 'ps', 'du', 'cp']) {
    const { stdout: path, failed } = await execa('which', [program], { reject: false });
    if (!failed) symlinkSync(path, join(bin, program));
  }
  const { stdout, hasLandingPage } = await runDemo(person, { PATH: bin, CHROME_PATH: join(bin, 'absent') });
  expect(stdout).toMatch(/sandbox cannot start here[^]*without the landing page/);
  expect(hasLandingPage).toBe(false);
});
