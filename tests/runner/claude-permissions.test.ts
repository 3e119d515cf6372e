import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { permissionFor } from '../../src/runner/engines/claude-permissions.ts';
import { World } from './world.ts';

test('a file tool is allowed only where its path really leads inside', () => {
  const { root, repo: workspace, home } = new World();
  const tmp = join(root, 'tmp');
  mkdirSync(tmp);
  const links = { out: home, dangling: join(home, 'new'), loop: 'loop', git: '.git', scratch: tmp };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workspace, name));
  const allows = (path, { tool = 'Write', role = 'builder', folder = tmp } = {}) =>
    permissionFor({ tool_name: tool, input: { file_path: `${workspace}/${path}` } }, role, { workspace, tmp: folder })
      .behavior === 'allow';

  expect(['.npmrc', '.cargo/new/config.toml', 'scratch/note'].filter((path) => !allows(path))).toEqual([]);
  const outside = ['../x', '../app.git-x/y', 'out/x', 'dangling', 'dangling/x', 'loop/x', 'README.md/x', 'a\0b'];
  const protectedPaths = ['.git/config', 'git/config', 'a/.Claude/settings.json', '.mcp.json'];
  expect([...outside, ...protectedPaths].filter((path) => allows(path))).toEqual([]);
  expect(allows('.npmrc', { role: 'evaluator' })).toBe(false);
  expect(allows('.npmrc', { tool: 'Bash' })).toBe(false);
  expect(allows('out/x', { folder: join(workspace, 'out') })).toBe(false);
});
