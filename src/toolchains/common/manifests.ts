import { parse } from 'smol-toml';
import type { Snapshot } from '../../schema/change.ts';
import { orNothing } from '../../schema/or-nothing.ts';
import { isMapping } from '../../schema/parse/tidy.ts';

/** A file's text with plain line ends and no byte-order mark; empty if there is no such file. */
export async function textOf(tree: Snapshot, path: string): Promise<string> {
  const text = tree.files.has(path) ? await tree.read(path) : undefined;
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n') ?? '';
}

/** A manifest that cannot be parsed states nothing; the project's own commands will say what is wrong with it. */
export const parseJson = (text: string) => orNothing<unknown>(() => JSON.parse(text));
export const parseToml = (text: string) => orNothing<unknown>(() => parse(text));

export const fieldAt = (data: unknown, ...path: string[]) =>
  path.reduce((parent, key) => (isMapping(parent) ? parent[key] : undefined), data);

export function textAt(data: unknown, ...path: string[]): string | undefined {
  const value = fieldAt(data, ...path);
  return typeof value === 'string' ? value : undefined;
}

export const wholeText = (text: string) => text.trim();

/** Reads fields such as `tool.pytest` from a text. */
export const fieldsOf = (parser: (text: string) => unknown, paths: string[]) => (text: string) => {
  const data = parser(text);
  return paths.map((path) => fieldAt(data, ...path.split('.')));
};
