import { z } from 'zod';
import { ANSWERS } from '../schema/answers.ts';
import { ROLES, type Role } from '../schema/role.ts';

const schemas = new Map<Role, Record<string, unknown>>();

/** The JSON Schema of a role's answer. It names no dialect, since engines differ in which they know. */
export function answerSchema(role: Role): Record<string, unknown> {
  const known = schemas.get(role);
  if (known) return known;
  const { $schema: _dialect, ...schema } = z.toJSONSchema(ANSWERS[ROLES[role].answer]);
  schemas.set(role, schema);
  return schema;
}
