import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { choicesOf, fieldOf, isMapping, keysOf, tidy } from './tidy.ts';

export type FieldPath = readonly PropertyKey[];

export interface FieldFault {
  field: FieldPath;
  message: string;
}

const MAX_FAULTS = 20;

/** Checks what a person or an agent wrote against a schema, and says in plain words what is wrong. */
export function validate<T>(schema: z.ZodType<T>, data: unknown) {
  const result = schema.safeParse(tidy(schema, data), { reportInput: true });
  if (result.success) return { ok: true as const, value: result.data };
  const faults = result.error.issues.slice(0, MAX_FAULTS).flatMap((issue) => explain(schema, issue));
  return { ok: false as const, faults: faults.slice(0, MAX_FAULTS) };
}

function explain(root: z.core.$ZodType, issue: z.core.$ZodIssue): FieldFault[] {
  const schema = issue.path.reduce((parent, key) => fieldOf(parent, key) ?? parent, root);
  if (issue.code !== 'unrecognized_keys') {
    return [
      { field: issue.path, message: `${z.core.toDotPath(issue.path) || 'The top level'} ${demand(issue, schema)}.` },
    ];
  }
  return issue.keys.slice(0, MAX_FAULTS).map((key) => {
    const field = [...issue.path, key];
    const nearest = closest(key.toLowerCase(), keysOf(schema));
    return { field, message: `Unknown key ${z.core.toDotPath(field)}. The nearest valid one is "${nearest}".` };
  });
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

function demand(issue: z.core.$ZodIssue, schema: z.core.$ZodType): string {
  if (issue.input === undefined) return 'is missing';
  const found = `not ${show(issue.input)}`;
  switch (issue.code) {
    case 'invalid_type': {
      const hint = issue.expected === 'string' && issue.input !== null ? ' (if it is text, put quotes around it)' : '';
      return `must be ${KINDS[issue.expected] ?? issue.expected}, ${found}${hint}`;
    }
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}, ${found}`;
    case 'invalid_union': {
      const kinds = issue.errors.flat().flatMap((form) => (form.code === 'invalid_type' ? [form.expected] : []));
      const forms = [...choicesOf(schema), ...keysOf(schema).map((key) => `{ ${key}: [...] }`)];
      const others = kinds.filter((kind) => kind !== 'object' || forms.length === 0).map((kind) => KINDS[kind] ?? kind);
      return `must be ${[...forms, ...others].join(' or ')}, ${found}`;
    }
    case 'too_small':
      if (typeof issue.input !== 'number') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}, ${found}`;
    case 'too_big':
      return `must be at most ${issue.maximum}, ${found}`;
    default:
      return `is not valid: ${issue.message}`;
  }
}

function show(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isMapping(value)) return 'a mapping';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value);
}
