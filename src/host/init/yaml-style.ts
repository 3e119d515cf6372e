import { join } from 'node:path';
import { execa } from 'execa';
import { type Document, isCollection, isScalar, visit } from 'yaml';
import type { Worktree } from './worktree.ts';

const YAMLLINT_WIDTH = 80;
const ALLOW_LONG_LINES = '# yamllint disable rule:line-length\n';
const PRETTIER = 'node_modules/.bin/prettier';
const FORMATTER_SETTINGS = /^(\.prettierrc|prettier\.config\.|\.oxfmtrc|\.yamllint|package\.json$)/;

/**
 * YAML that the repository's formatter has no reason to change. Formatters differ over quotes, brackets and wrapping,
 * so it has none of its own. Indentation and line endings cannot be avoided, and follow the repository.
 */
export async function printYaml(tree: Worktree, path: string, document: Document): Promise<string> {
  visit(document, {
    Collection(_, collection) {
      collection.flow = collection.items.length === 0;
    },
    Pair(_, { key, value }) {
      // The library would move it off its key's line, which is the only place where zizmor looks for it.
      if (!isScalar(key) || !isCollection(value) || !/^ zizmor:.*$/.test(value.commentBefore ?? '')) return;
      [key.comment, value.commentBefore] = [value.commentBefore, undefined];
    },
  });
  const { indent, indentSeq, newline } = styleOf(tree, path);
  const text = document.toString({ lineWidth: 0, indent, indentSeq });
  const isWide = text.split('\n').some((line) => line.length > YAMLLINT_WIDTH) && !text.includes(ALLOW_LONG_LINES);
  const allowed = isWide ? text.replace(/^(---\n)?/, `$1${ALLOW_LONG_LINES}`) : text;
  return withPrettier(tree, path, allowed.replaceAll('\n', newline));
}

/** The repository's own YAML shows what its settings come to, with their overrides and shared presets. */
function styleOf(tree: Worktree, path: string) {
  const sample = [path, ...tree.list('.github/workflows')]
    .filter((file) => /\.ya?ml$/.test(file) && /^jobs:/m.test(tree.text(file)))
    .map((file) => tree.bytes(file).toString())[0];
  const settings = [
    ...tree
      .list('.')
      .filter((file) => FORMATTER_SETTINGS.test(file))
      .map(tree.text),
    editorconfig(tree),
  ].join('\n');
  const shown = /^jobs:.*\s*?\n(?:\s*#.*\s*?\n)*( +)[^\s#]/m.exec(sample ?? '')?.[1]?.length;
  const set = /(?:tabWidth|indent_size)\W+([2-8])\b/.exec(settings)?.[1];
  const crlf = sample ? sample.includes('\r\n') : /(endOfLine|end_of_line)\W+crlf/.test(settings);
  return {
    indent: Math.max(shown ?? Number(set ?? 2), 2),
    indentSeq: !/indent-sequences: *false/.test(settings),
    newline: crlf ? '\r\n' : '\n',
  };
}

/** The sections that apply to YAML, the one that wins first. */
const editorconfig = (tree: Worktree) =>
  tree
    .text('.editorconfig')
    .split(/^(?=\[)/m)
    .filter((section) => /^\[(\*+\]|.*\byml\b)/.test(section))
    .toReversed()
    .join('\n');

/** Where it is installed, it has the last word. */
async function withPrettier(tree: Worktree, path: string, text: string): Promise<string> {
  if (!tree.has(PRETTIER)) return text;
  const options = { cwd: tree.root, input: text, reject: false, stripFinalNewline: false, timeout: 30_000 };
  const { failed, stdout } = await execa(join(tree.root, PRETTIER), ['--stdin-filepath', path], options);
  return failed || !stdout ? text : stdout;
}
