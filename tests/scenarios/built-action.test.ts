import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { answer, inTurns } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { serve, startAction } from '../runner/action-process.ts';
import { withClaude } from '../runner/with-claude.ts';
import { answering, check, SANDBOXED, World, writeFiles } from '../runner/world.ts';

test('the built Action uploads the work so far when it is told to stop', async () => {
  const world = new World();
  const started = join(world.root, 'started');
  const { child, result } = await startAction(world, {
    agent: world.agent('builder', `touch work ${started}; sleep 600`),
  });
  await vi.waitUntil(() => existsSync(started), { timeout: 60_000 });
  child.kill('SIGTERM');
  expect(await result).toMatchObject({ ending: 'lost', changes: ['A work'] });
});

describe.skipIf(!hasSandbox())('in the sandbox', () => {
  test("npm downloads a lockfile's packages once, from the account's registry", async () => {
    const world = new World();
    writeFiles(world.root, { 'package/package.json': '{"name":"dep","version":"1.0.0"}' });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: world.root });
    const downloads = [];
    const registry = await serve((request, response) => {
      downloads.push(request.url);
      response.end(tarball);
    });
    const manifest = { name: 'app', dependencies: { dep: '1.0.0' } };
    const dep = {
      version: '1.0.0',
      resolved: `http://${registry}/dep.tgz`,
      integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
    };
    const lock = { lockfileVersion: 3, packages: { '': manifest, 'node_modules/dep': dep } };
    world.commit({ 'package.json': JSON.stringify(manifest), 'package-lock.json': JSON.stringify(lock) });
    writeFiles(world.home, { '.npmrc': `registry=http://${registry}/` });
    rmSync(join(world.bin, 'npm'));
    world.env.PATH = `${world.bin}:${dirname(process.execPath)}:/usr/bin:/bin`;

    for (const version of ['1', '2']) {
      world.commit({ 'app.js': version });
      const { checks } = await world.run({
        sandbox: SANDBOXED,
        checks: [check('npm ci --no-audit && test -d node_modules/dep', 'setup')],
      });
      expect(checks).toMatchObject([{ status: 'passed' }]);
    }
    expect(downloads).toEqual(['/dep.tgz']);
  });

  describe.skipIf(!findBrowser())('with a browser', () => {
    const page = '<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1></main></html>';

    test('screenshots and measurements reach the model', async () => {
      const world = new World({ 'index.html': page });
      const { agent, requests } = await withClaude(world, inTurns(answer({})));
      const { result } = await startAction(world, {
        sandbox: SANDBOXED,
        capture: { urls: ['index.html'] },
        agent: agent('design-evaluator'),
      });
      expect(await result).toMatchObject({ ending: 'complete', pages: [{ width: 375 }, { width: 1280 }] });
      expect(requests[0].images).toHaveLength(2);
      expect(requests[0].prompt).toMatch(/375 px wide[^]*## Page measurements[^]*"overflowPx":0/);
    });

    test('a printed page is part of the work, even if it is ignored', async () => {
      const world = new World({ '.gitignore': '*.pdf' });
      const agent = world.agent('doc-writer', `echo '${page}' > terms.html; ${answering()}`);
      const { result } = await startAction(world, {
        sandbox: SANDBOXED,
        print: [{ page: 'terms.html', pdf: 'terms.pdf' }],
        agent,
      });
      expect(await result).toMatchObject({ ending: 'complete', changes: ['A terms.html', 'A terms.pdf'] });
    });
  });
});
