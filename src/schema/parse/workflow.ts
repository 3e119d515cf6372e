import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { refuse } from './text.ts';
import { isMapping } from './tidy.ts';
import { readYaml } from './yaml.ts';

/** A workflow's `on`, in any of its three forms, as settings by event. */
export const Triggers = z.union([
  z.string().transform((event) => ({ [event]: null })),
  z.array(z.string()).transform((events) => Object.fromEntries(events.map((event) => [event, null]))),
  z.record(z.string(), z.unknown()),
]);

/** Whether the filters of `on.push` let no push to a branch start the workflow. */
export const isForTagsOnly = (push: unknown) =>
  isMapping(push) && Boolean(push.tags ?? push['tags-ignore']) && !(push.branches ?? push['branches-ignore']);

/** An Actions workflow. Its keys are GitHub's, so none is corrected as a key of Slipway's own files would be. */
export function parseWorkflow<T>(file: string, bytes: Uint8Array, schema: z.ZodType<T>): Parsed<T> {
  const yaml = readYaml(file, bytes, LIMITS.configBytes * 8);
  if (!yaml.ok) return yaml;
  const result = schema.safeParse(yaml.value.data);
  if (result.success) return { ok: true, value: result.data };
  const { path = [], message = '' } = result.error.issues[0] ?? {};
  const field = path.map(String);
  return refuse(file, field.length > 0 ? `${field.join('.')}: ${message}.` : message, yaml.value.lineOf(field));
}
