import { z } from 'zod';

export const Role = z.enum([
  'prd-writer',
  'architect',
  'planner',
  'builder',
  'ui-builder',
  'evaluator',
  'design-evaluator',
  'reviewer',
  'doc-writer',
]);
export type Role = z.infer<typeof Role>;

export const Lens = z.enum(['quality', 'security', 'ux']);
export type Lens = z.infer<typeof Lens>;

export const Gate = z.enum(['prd', 'plan', 'ship']);
export type Gate = z.infer<typeof Gate>;

/** Roles whose work is the files they leave. Every other role only answers. */
export const writesFiles = (role: Role) => role === 'builder' || role === 'ui-builder' || role === 'doc-writer';
export const isJudge = (role: Role) => role === 'evaluator' || role === 'design-evaluator' || role === 'reviewer';
