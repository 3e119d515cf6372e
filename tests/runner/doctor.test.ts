import { rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { packagePath } from '../../src/schema/package.ts';
import { CLAUDE_BINARY } from '../support/model-server.ts';
import { has, hasSandbox } from '../support/needs.ts';
import { registryForDoctor } from '../support/registry.ts';
import { withClaude } from './with-claude.ts';
import { check, SANDBOXED, World } from './world.ts';

const IN_CLAUDE = ", in Claude Code's sandbox";
const byName = (diagnoses) => Object.fromEntries(diagnoses.map(({ name, ...rest }) => [name, rest]));

describe.skipIf(!hasSandbox())('doctor', () => {
  test.skipIf(!has(findBrowser() ?? 'chromium'))('tries ordinary work in both sandboxes, with no GitHub', async () => {
    await execa(process.execPath, ['scripts/build.js'], { cwd: packagePath() });
    const world = new World();
    const registry = await registryForDoctor();
    symlinkSync(CLAUDE_BINARY, join(world.bin, 'claude'));
    rmSync(join(world.bin, 'npm'));
    const pip = await execa('python3', ['-c', 'import pip, sys; print(sys.executable)'], { reject: false });
    if (!pip.failed) world.install('python3', `exec '${pip.stdout}' "$@"`);
    // Their registries are not on loopback.
    for (const name of ['mvn', 'gradle', 'cargo', 'swift']) world.install(name, 'exit 1');
    const PATH = [world.dispatch().env.PATH, ...[process.execPath, pip.stdout].filter(Boolean).map(dirname)].join(':');
    const env = { PATH, HOME: world.home, CHROME_PATH: findBrowser(), ...registry.env };

    const args = [packagePath('dist/slipway.js'), 'doctor', '--runner', '--json'];
    const { stdout, exitCode } = await execa(process.execPath, args, { env, extendEnv: false, reject: false });
    const diagnoses = JSON.parse(stdout);
    const allowed = process.platform === 'darwin' ? ['ok', 'warn'] : ['ok'];
    expect(diagnoses.filter(({ status }) => !allowed.includes(status))).toEqual([]);
    const tried = [
      'Other processes',
      'Browser',
      'Temporary files',
      'Process substitution',
      'Own port',
      'File watcher',
      'Terminal',
      'npm download',
      ...(pip.failed ? [] : ['pip download']),
    ];
    expect(diagnoses.map(({ name }) => name).toSorted()).toEqual(
      [
        'Sandbox',
        "Claude Code's sandbox",
        `Editors' folders${IN_CLAUDE}`,
        ...tried,
        ...tried.map((name) => name + IN_CLAUDE),
      ].toSorted(),
    );
    expect(registry.requests.filter((path) => path === '/ms.tgz')).toHaveLength(2);
    expect(exitCode).toBe(0);
  });

  test("gives each failure's output and a fix, runs the repository's commands, and calls no model", async () => {
    const world = new World();
    const { requests } = await withClaude(world, () => {});
    world.install('mktemp', 'echo "mkdtemp failed: Operation not permitted" >&2; exit 1');
    const checks = [
      check('touch ready', 'setup'),
      check('test -f ready', 'build'),
      check('echo no such tool; exit 127'),
    ];
    const { diagnoses, costUsd } = await world.run({ sandbox: SANDBOXED, doctor: { engines: ['claude'] }, checks });

    const refused = { status: 'fail', detail: 'mkdtemp failed: Operation not permitted', fix: expect.any(String) };
    expect(byName(diagnoses)).toMatchObject({
      'Temporary files': refused,
      [`Temporary files${IN_CLAUDE}`]: refused,
      [`Editors' folders${IN_CLAUDE}`]: {
        status: expect.stringMatching(process.platform === 'darwin' ? /ok|warn/ : /ok/),
      },
      'Command build': { status: 'ok' },
      [`Command build${IN_CLAUDE}`]: { status: 'ok' },
      'Command test': { status: 'fail', detail: 'no such tool', fix: expect.stringContaining('sandbox.network') },
    });
    expect({ requests, costUsd }).toEqual({ requests: [], costUsd: 0 });
  });
});
