import { commandLine } from '../../schema/shell.ts';
import { rewrites } from '../common/effects.ts';
import { commandsIn, expansionOf, leavesOf } from '../common/expansion.ts';
import type { Detector, ProjectFiles } from '../toolchain.ts';
import { readMembers, readPackage, type Package } from './packages.ts';
import { scriptExpander } from './scripts.ts';

const LOCKFILES = {
  bun: ['bun.lock', 'bun.lockb'],
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const TOOLS = ['bun', 'pnpm', 'yarn', 'npm'] as const;
type Tool = (typeof TOOLS)[number];

/** Names in the order in which they are preferred. `format-check` counts as `format:check`. */
const SCRIPTS = {
  build: ['build'],
  format: ['format', 'format:fix', 'format:write', 'fix:format', 'fmt', 'prettier', 'prettier:fix', 'prettier:write'],
  lint: ['lint', 'lint:check', 'check:lint'],
  test: ['test', 'test:unit', 'test:ci'],
};
const CHECK =
  /^(check|typecheck|tsc|types|format|fmt|prettier|lint)$|^(types?|format|fmt|prettier|lint):check$|^check:(types?|format)$/;

const folded = (name: string) => name.replaceAll('-', ':');

export const detectNode: Detector = (tree, ci) => {
  if (!tree.has('package.json')) return undefined;
  const root = readPackage(tree, 'package.json');
  const members = readMembers(tree, root);
  const tool = toolOf(tree, root);
  const expand = scriptExpander(tool, root, members);
  const leaves = (run: string) => leavesOf(expansionOf(run, expand));
  const inCi = new Set(ci.flatMap((run) => leaves(run)));

  const names = [...new Set([root, ...members].flatMap(({ scripts }) => Object.keys(scripts)))];
  const call = (name: string) => callOf(name, tool, root, members) ?? [];
  const calls = (kind: keyof typeof SCRIPTS) =>
    SCRIPTS[kind].flatMap((wanted) => names.filter((name) => folded(name) === wanted)).flatMap(call);
  const isRewriting = (run: string) => commandsIn(expansionOf(run, expand)).some(rewrites);
  const tests = calls('test');
  const format = calls('format').find(isRewriting);
  const lints = calls('lint');

  return {
    source: 'package.json',
    commands: {
      setup: tool === 'npm' && LOCKFILES.npm.some(tree.has) ? 'npm ci' : `${tool} install`,
      build: calls('build')[0],
      format,
      lint: lints.find((run) => !isRewriting(run)),
      // Where CI runs a narrower suite, the whole one may need browsers or services.
      test: tests.find((run) => leaves(run).every((leaf) => inCi.has(leaf))) ?? tests[0],
    },
    checks: names
      .filter((name) => CHECK.test(folded(name)))
      .flatMap(call)
      .filter((run) => run !== format),
    provides: new RegExp(
      `^(${tool}|npm|npx|node${tool === 'bun' ? '|bunx' : ''})\\s(?!audit|outdated|dlx|pack|link|add)`,
    ),
    replaces: /^(npm|pnpm|yarn|bun) (ci|i|install)(\s|$)|^yarn( --\S+)*$|^corepack\s/,
    expand,
  };
};

const toolOf = (tree: ProjectFiles, { packageManager }: Package): Tool =>
  TOOLS.find((tool) => packageManager.startsWith(`${tool}@`)) ??
  TOOLS.find((tool) => LOCKFILES[tool].some(tree.has)) ??
  'npm';

/** What `npm init` writes always fails. */
const defines = ({ scripts }: Package, name: string) => scripts[name] && !scripts[name].includes('no test specified');

/** The root's script or, failing that, the script of each member that has it. */
function callOf(name: string, tool: Tool, root: Package, members: Package[]): string | undefined {
  if (defines(root, name)) return name === 'test' && tool !== 'bun' ? `${tool} test` : `${tool} run ${name}`;
  const having = members.filter((member) => defines(member, name));
  if (having.length === 0) return undefined;
  if (tool === 'npm') return `npm run ${name} --workspaces --if-present`;
  if (tool === 'pnpm') return `pnpm --recursive run ${name}`;
  if (tool === 'bun') return `bun run --filter '*' ${name}`;
  if (/^yarn@[4-9]/.test(root.packageManager)) return `yarn workspaces foreach --all --topological-dev run ${name}`;
  // Yarn 1 stops at a member that lacks the script, and 2 and 3 need a plugin.
  return having.map((member) => commandLine(['yarn', 'workspace', member.name ?? '', 'run', name])).join(' && ');
}
