import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Config } from '../../schema/config.ts';
import { ACTION_COPY, Installed, INSTALLED_PATH, WORKFLOW_PATH } from '../../schema/installed.ts';
import { CONFIG_PATHS } from '../../schema/names.ts';
import { packagePath } from '../../schema/package.ts';
import { configJsonSchema, parseConfig } from '../../schema/parse/config.ts';
import { describeProblem } from '../../schema/problem.ts';
import { VERSION } from '../../schema/version.ts';
import { detectCommands } from './detect-commands.ts';
import { hasConflict, mergeEdits } from './merge.ts';
import { renderWorkflow } from './workflow.ts';
import { Worktree } from './worktree.ts';

export type Choices = Partial<Pick<Installed, 'os' | 'action'>>;

const FORM_PATH = '.github/ISSUE_TEMPLATE/concept.yml';
const SCHEMA_PATH = '.github/slipway/config.schema.json';

const template = (name: string) => readFile(packagePath('templates', name), 'utf8');
const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Writes Slipway's files into a working tree, or upgrades them. A choice that is left out stays as it was. */
export async function install(root: string, choices: Choices) {
  const tree = new Worktree(root);
  const last = await lastInstalled(tree);
  const { os = last?.os ?? 'macos', action = last?.action ?? 'copy' } = choices;
  const config = await ensureConfig(tree);
  const pristine = {
    [WORKFLOW_PATH]: renderWorkflow(await template('workflow.yml'), { os, action, secrets: config.sandbox.env }),
    [FORM_PATH]: await template('concept.yml'),
  };

  if (action === 'copy') await copyAction(tree);
  else if (last?.action === 'copy') await rm(join(root, ACTION_COPY), { recursive: true, force: true });

  const conflicts: string[] = [];
  for (const [path, slipway] of Object.entries(pristine)) {
    const before = last?.pristine[path] ?? '';
    const text = tree.has(path) ? await mergeEdits({ yours: await tree.text(path), before, slipway }) : slipway;
    await tree.write(path, text);
    if (hasConflict(text)) conflicts.push(path);
  }
  await tree.write(SCHEMA_PATH, asJson(configJsonSchema()));
  await tree.write(INSTALLED_PATH, asJson({ version: VERSION, os, action, pristine } satisfies Installed));
  return { written: tree.written, conflicts, config, os };
}

async function lastInstalled(tree: Worktree): Promise<Installed | undefined> {
  if (!tree.has(INSTALLED_PATH)) return undefined;
  try {
    return Installed.parse(JSON.parse(await tree.text(INSTALLED_PATH)));
  } catch (cause) {
    throw new Error(`${INSTALLED_PATH} is damaged. Restore it from git or delete it, then run this again.`, { cause });
  }
}

/** Written once. From then on it is the person's alone. */
async function ensureConfig(tree: Worktree): Promise<Config> {
  const path = CONFIG_PATHS.find(tree.has) ?? CONFIG_PATHS[0];
  if (!tree.has(path)) {
    const commands = stringify({ commands: detectCommands(tree.root) }, { lineWidth: 0 });
    await tree.write(
      path,
      (await template('config.yml')).replace('commands: {}\n', () => commands),
    );
  }
  const config = parseConfig(path, await tree.bytes(path));
  if (!config.ok) throw new Error(`${config.problems.map(describeProblem).join('\n')}\nFix that, then run this again.`);
  return config.value;
}

async function copyAction(tree: Worktree): Promise<void> {
  if (!existsSync(packagePath('action/dist/index.mjs'))) {
    throw new Error(`The Action is not built. Run \`npm run build\` in ${packagePath()}.`);
  }
  const bundles = (await readdir(packagePath('action/dist'))).filter((name) => name.endsWith('.mjs'));
  for (const path of ['action.yml', ...bundles.map((name) => `dist/${name}`)]) {
    await tree.write(`${ACTION_COPY}/${path}`, await readFile(packagePath('action', path)));
  }
  // Most repositories ignore every `dist/`, which would leave the Action out of the commit.
  await tree.write(`${ACTION_COPY}/.gitignore`, '!*\n');
  await tree.write(`${ACTION_COPY}/.gitattributes`, 'dist/** -diff -text linguist-generated\n');
}
