import { posix } from 'node:path';
import type { Snapshot } from '../../schema/change.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { folderOf, optionOf, type Script, type ScriptCall } from './script.ts';

/** In the order in which each program looks for them. */
const RULE_FILES = new Map([
  ['make', ['GNUmakefile', 'makefile', 'Makefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
]);

const ASSIGNMENT = /^(?:override |export )?([\w.]+) *[:?+!]*= *(.*)/;
const RULE = /^([^\s:=][^:=\n]*)::?(?!=)(.*)/;
const AFFECTS_EVERY_RULE =
  /^(SHELL|MAKEFLAGS|\.(SHELLFLAGS|IGNORE|ONESHELL|DEFAULT_GOAL)|-?include|export|set|ifn?eq|ifn?def)\b/;
const VARIABLE = /\$[({]([\w.]+)[)}]|\{\{ *(\w+) *\}\}/g;

/** The rules that a call of `make` or `just` runs, with the prerequisites and variables that they use. */
export async function makeTargets(call: ScriptCall, tree: Snapshot): Promise<Script[]> {
  const program = call.words.findIndex((word) => RULE_FILES.has(word));
  const folder = folderOf(call, /^(-C|--directory)$/);
  const named = optionOf(call, /^(-f|--file|--justfile)$/);
  const choices = named ? [named] : (RULE_FILES.get(call.words[program] ?? '') ?? []);
  const file = choices.map((name) => posix.join(folder, name)).find((path) => tree.files.has(path));
  if (program < 0 || !file) return [];

  const statements = await statementsOf(tree, file, folder);
  const rules = statements.filter(({ value, names }) => value === undefined && /^\w/.test(names[0] ?? ''));
  const goals = call.words.slice(program + 1).filter((word) => rules.some(({ names }) => names.includes(word)));
  const wanted = new Set(goals.length > 0 ? goals : rules[0]?.names);
  const used = new Set(statements.filter(({ text }) => AFFECTS_EVERY_RULE.test(text)));
  for (const name of wanted) {
    for (const statement of statements.filter(({ names }) => names.includes(name))) {
      used.add(statement);
      for (const other of statement.uses) wanted.add(other);
    }
  }

  const values = new Map(statements.map(({ names, value }) => [names[0], value])).set('MAKE', 'make');
  const expand = (text: string) =>
    text.replace(VARIABLE, (_, make?: string, just?: string) => values.get(make ?? just) ?? '');
  return [...new Set([...used].map((statement) => statement.file))].map((source) => {
    const text = [...used].flatMap((statement) => (statement.file === source ? [statement.text] : [])).join('\n');
    const recipes = text.match(/(?<=^[ \t]+[@-]?)[^\s@-].*/gm) ?? [];
    return {
      file: source,
      name: `"${call.words.slice(program).join(' ')}"`,
      text,
      runs: expand(recipes.join('\n')),
      folder,
    };
  });
}

async function statementsOf(tree: Snapshot, file: string, folder: string) {
  const sources = new Set([file]);
  const statements = [];
  for (const source of sources) {
    const text = (await textOf(tree, source)).replaceAll('\\\n', ' ').replace(/^[ \t]*(#.*)?\n/gm, '');
    for (const statement of text.split(/^(?=\S)/m)) statements.push(readStatement(source, statement.trim()));
    for (const included of text
      .match(/(?<=^-?include ).*/gm)
      ?.join(' ')
      .split(/\s+/) ?? []) {
      sources.add(posix.join(folder, included));
    }
  }
  return statements;
}

function readStatement(file: string, text: string) {
  const [, variable, value] = ASSIGNMENT.exec(text) ?? [];
  const [, targets = '', prerequisites = ''] = (variable ? undefined : RULE.exec(text)) ?? [];
  const variables = Array.from(text.matchAll(VARIABLE), ([, make, just]) => make ?? just ?? '');
  const names = variable ? [variable] : (targets.match(/\S+/g) ?? []);
  return { file, text, names, value, uses: [...(prerequisites.replace(/#.*/, '').match(/\S+/g) ?? []), ...variables] };
}
