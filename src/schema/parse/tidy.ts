import { z } from 'zod';

type Schema = z.core.$ZodType;

/** Makes `changesTests`, `ChangesTests` and `changes_tests` the same name. */
export const foldName = (name: string) => name.toLowerCase().replace(/[-_ ]/g, '');

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Respells known keys, choices and quoted numbers as the schema has them, and drops known keys that are null. The rest is kept. */
export function tidy(schema: Schema | undefined, value: unknown): unknown {
  if (!schema) return value;
  const isNumber = typeof value === 'string' && /^\d+(\.\d+)?$/.test(value);
  if (isNumber && formsOf(schema).some((form) => form instanceof z.ZodNumber)) return Number(value);
  if (typeof value === 'string') return respell(value, choicesOf(schema));
  if (Array.isArray(value)) return value.map((item, index) => tidy(fieldOf(schema, index), item));
  if (!isMapping(value)) return value;

  const known = keysOf(schema);
  const taken = new Set(Object.keys(value));
  const entries = Object.entries(value).flatMap(([written, item]) => {
    const respelt = respell(written, known);
    const key = taken.has(respelt) ? written : respelt;
    taken.add(key);
    const field = fieldOf(schema, key);
    return field && item === null ? [] : [[key, tidy(field, item)] as const];
  });
  return Object.fromEntries(entries);
}

const respell = (written: string, names: string[]) =>
  names.find((name) => foldName(name) === foldName(written)) ?? written;

/** The forms that a value may take, without their wrappers. */
function formsOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(formsOf);
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return wraps ? formsOf(schema.unwrap()) : [schema];
}

export const choicesOf = (schema: Schema): string[] =>
  formsOf(schema).flatMap((form) => (form instanceof z.ZodEnum ? form.options.map(String) : []));

export const keysOf = (schema: Schema): string[] =>
  formsOf(schema).flatMap((form) => {
    if (form instanceof z.ZodObject) return Object.keys(form.shape);
    return form instanceof z.ZodRecord ? choicesOf(form.keyType) : [];
  });

export function fieldOf(schema: Schema, key: PropertyKey): Schema | undefined {
  for (const form of formsOf(schema)) {
    if (form instanceof z.ZodArray && typeof key === 'number') return form.element;
    if (form instanceof z.ZodRecord) return form.valueType;
    if (form instanceof z.ZodObject && Object.hasOwn(form.shape, key)) return form.shape[String(key)];
  }
  return undefined;
}
