import { type Document, type ErrorCode, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { LIMITS } from '../limits.ts';
import type { Parsed, Problem } from '../problem.ts';
import { readText, refuse } from './text.ts';
import { foldName } from './tidy.ts';
import { validate, type FieldFault, type FieldPath } from './validate.ts';

/** Aliases may repeat things, but not make a file this many times its limit. */
const MAX_EXPANSION = 4;
/** The library searches the document again for each one. */
const MAX_ALIASES = 500;

interface YamlFile {
  data: unknown;
  /** The line of a field or, if it is missing, of what should hold it. */
  lineOf: (field: FieldPath) => number;
}

export function readYaml(file: string, bytes: Uint8Array, limit: number): Parsed<YamlFile> {
  const text = readText(file, bytes, limit);
  if (!text.ok) return text;
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  // The library's own check for repeated keys takes quadratic time.
  const options = { lineCounter, merge: true, prettyErrors: false, stringKeys: true, uniqueKeys: false };
  const document = parseDocument(text.value, options);
  try {
    const fault = syntaxFault(document) ?? silentFault(document);
    if (fault) return refuse(file, `Invalid YAML: ${fault.message}.`, lineAt(fault.offset));
    const data: unknown = document.toJS() ?? {};
    if (JSON.stringify(data).length > limit * MAX_EXPANSION) throw new RangeError('Too much is repeated');
    return { ok: true, value: { data, lineOf: (field) => lineAt(offsetOf(document, field)) } };
  } catch {
    return refuse(file, 'Invalid YAML: its aliases or nesting expand past the limit.', 1);
  }
}

/** One of Slipway's own files, checked against its schema. */
export function parseYaml<T>(file: string, bytes: Uint8Array, limit: number, schema: z.ZodType<T>): Parsed<T> {
  const yaml = readYaml(file, bytes, limit);
  if (!yaml.ok) return yaml;
  const { data, lineOf } = yaml.value;
  const result = validate(schema, data);
  if (result.ok) return result;
  const problems = result.faults.map(({ field, message }) => ({ file, line: lineOf(field), message }));
  return { ok: false, problems: problems.sort((a, b) => a.line - b.line) };
}

/** Gives each fault in a contract or plan the line of its field. */
export function locate({ file, bytes }: { file: string; bytes: Uint8Array }, faults: FieldFault[]): Problem[] {
  if (faults.length === 0) return [];
  const yaml = readYaml(file, bytes, LIMITS.contractBytes);
  return faults.map(({ field, message }) => ({ file, line: yaml.ok ? yaml.value.lineOf(field) : undefined, message }));
}

const PLAIN_WORDS: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'a second document starts here; use one file each',
  UNEXPECTED_TOKEN: 'something here is out of place; look for a missing line break, a stray quote or wrong indentation',
  MULTILINE_IMPLICIT_KEY: 'this line is not "key: value"; look for a code fence, or a missing or no-break space',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put quotes around a value that holds ": "',
};

/** Only the first error: the rest follow from it. */
function syntaxFault({ errors: [error] }: Document) {
  return error && { offset: error.pos[0], message: PLAIN_WORDS[error.code] ?? error.message };
}

/** Things that would otherwise lose part of what was written, such as the "!" of `! grep TODO src`. */
function silentFault(document: Document) {
  const anchors = new Set<string | undefined>();
  let aliases = 0;
  let fault: { offset: number; message: string } | undefined;
  const report = (node: unknown, message: string) => (fault ??= { offset: startOf(node) ?? 0, message });
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) report(alias, 'put quotes around a value that starts with "*"');
      if (++aliases > MAX_ALIASES) report(alias, `it has more aliases than the limit of ${MAX_ALIASES}`);
    },
    Value(_, node) {
      anchors.add(node.anchor);
      if (node.tag?.startsWith('!')) report(node, 'put quotes around a value that starts with "!"');
      const keys = new Set<string>();
      for (const { key } of isMap(node) ? node.items : []) {
        if (keys.has(String(key))) report(key, `the key "${String(key)}" appears twice`);
        keys.add(String(key));
      }
    },
  });
  return fault;
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

function offsetOf(document: Document, field: FieldPath): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of field) {
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => isScalar(key) && foldName(String(key.value)) === foldName(String(step)))
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}
