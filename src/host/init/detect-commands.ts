import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Commands } from '../../schema/config.ts';

interface Project {
  has(...files: string[]): boolean;
  /** Empty if there is no such file. */
  read(file: string): string;
}

const PackageJson = z.object({
  packageManager: z.string().default(''),
  scripts: z.record(z.string(), z.string()).default({}),
});

function readPackageJson(project: Project) {
  try {
    return PackageJson.parse(JSON.parse(project.read('package.json')));
  } catch (cause) {
    throw new Error('package.json is not valid. Repair it, then run `slipway init` again.', { cause });
  }
}

function node(project: Project): Commands | undefined {
  if (!project.has('package.json')) return undefined;
  const { packageManager, scripts } = readPackageJson(project);
  const uses = (tool: string, lockfile: string) => packageManager.startsWith(`${tool}@`) || project.has(lockfile);
  const tool = uses('pnpm', 'pnpm-lock.yaml') ? 'pnpm' : uses('yarn', 'yarn.lock') ? 'yarn' : 'npm';
  const script = (name: string) => (scripts[name] ? `${tool} run ${name}` : undefined);
  return {
    setup: tool === 'npm' && project.has('package-lock.json') ? 'npm ci' : `${tool} install`,
    build: script('build'),
    lint: script('lint'),
    // What `npm init` writes always fails.
    test: scripts.test && !scripts.test.includes('no test specified') ? `${tool} test` : undefined,
  };
}

function python(project: Project): Commands | undefined {
  if (!project.has('pyproject.toml', 'setup.py', 'requirements.txt')) return undefined;
  const ruff = project.has('ruff.toml', '.ruff.toml') || project.read('pyproject.toml').includes('[tool.ruff');
  const tools = ruff ? ['pytest', 'ruff'] : ['pytest'];
  const using = (setup: string, launch: (tool: string) => string) => ({
    setup,
    lint: ruff ? `${launch('ruff')} check .` : undefined,
    test: launch('pytest'),
  });
  if (project.has('uv.lock')) return using('uv sync', (tool) => `uv run --with ${tool} ${tool}`);

  const source = project.has('requirements.txt') ? '-r requirements.txt' : '-e .';
  const setup = `python3 -m venv .venv && .venv/bin/pip install ${source} ${tools.join(' ')}`;
  return using(setup, (tool) => `.venv/bin/python -m ${tool}`);
}

const markedBy = (file: string, commands: Commands) => (project: Project) => (project.has(file) ? commands : undefined);

const TOOLCHAINS = [
  node,
  python,
  markedBy('Cargo.toml', { setup: 'cargo fetch', build: 'cargo build', test: 'cargo test' }),
  markedBy('go.mod', {
    setup: 'go mod download',
    build: 'go build ./...',
    lint: 'go vet ./...',
    // Only then does it count its tests.
    test: 'go test -v ./...',
  }),
  // SwiftPM's own sandbox cannot start inside another.
  markedBy('Package.swift', { build: 'swift build --disable-sandbox', test: 'swift test --disable-sandbox' }),
];

/** The project's commands, from the files in its root. With several toolchains, each command runs them all. */
export function detectCommands(root: string): Commands {
  const has = (...files: string[]) => files.some((file) => existsSync(join(root, file)));
  const read = (file: string) => (has(file) ? new TextDecoder().decode(readFileSync(join(root, file))) : '');
  const found = TOOLCHAINS.map((detect) => detect({ has, read }));

  const commands: Commands = {};
  for (const kind of ['setup', 'build', 'lint', 'test'] as const) {
    const runs = found.flatMap((toolchain) => toolchain?.[kind] ?? []);
    if (runs.length > 0) commands[kind] = runs.join(' && ');
  }
  return commands;
}
