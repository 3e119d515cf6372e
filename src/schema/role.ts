import { z } from 'zod';
import type { Cause } from './finding.ts';

interface RoleDefinition {
  /** The form of its answer, from `answers.ts`. With `work`, it may write files, and they are its work. */
  answer: 'prd' | 'plan' | 'work' | 'review' | 'evaluation' | 'design';
  /** It judges code, so it never hears that code's maker, and may change no file. */
  isJudge: boolean;
  /** The faults that it mends, or looks for. */
  concern: Cause;
  /**
   * How far the project's commands run before it starts. A role that may not change code needs `build`,
   * so that what a build rewrites is not held against it. With `checks`, it is told how the project stands.
   */
  prepare: 'nothing' | 'setup' | 'build' | 'checks';
  /** It gets more time and money, and keeps its engine's own instructions for programming. */
  writesCode: boolean;
}

/** Every role. Its prompt is `agents/<role>.md`. */
export const ROLES = {
  'prd-writer': { answer: 'prd', isJudge: false, concern: 'spec', prepare: 'nothing', writesCode: false },
  architect: { answer: 'review', isJudge: false, concern: 'code', prepare: 'nothing', writesCode: false },
  planner: { answer: 'plan', isJudge: false, concern: 'spec', prepare: 'checks', writesCode: false },
  builder: { answer: 'work', isJudge: false, concern: 'code', prepare: 'setup', writesCode: true },
  'ui-builder': { answer: 'work', isJudge: false, concern: 'ui', prepare: 'setup', writesCode: true },
  evaluator: { answer: 'evaluation', isJudge: true, concern: 'code', prepare: 'build', writesCode: false },
  'design-evaluator': { answer: 'design', isJudge: true, concern: 'ui', prepare: 'build', writesCode: false },
  reviewer: { answer: 'review', isJudge: true, concern: 'code', prepare: 'build', writesCode: false },
  'doc-writer': { answer: 'work', isJudge: false, concern: 'docs', prepare: 'build', writesCode: false },
} as const satisfies Record<string, RoleDefinition>;

export type Role = keyof typeof ROLES;
export const Role = z.enum(Object.keys(ROLES) as Role[]);

/** The roles whose definitions have these traits. */
export type RoleWith<Traits> = { [R in Role]: (typeof ROLES)[R] extends Traits ? R : never }[Role];

export const writesFiles = (role: Role) => ROLES[role].answer === 'work';
export const isJudge = (role: Role): role is RoleWith<{ isJudge: true }> => ROLES[role].isJudge;

export const Lens = z.enum(['quality', 'security', 'ux']);
export type Lens = z.infer<typeof Lens>;

/** A role either makes something, or gives a verdict on it. */
export type Producer = RoleWith<{ answer: 'prd' | 'plan' | 'work' }>;
const MADE = ['prd', 'plan', 'work'];
export type Examiner = Exclude<Role, Producer>;
export const Producer = z.enum(Role.options.filter((role): role is Producer => MADE.includes(ROLES[role].answer)));

/** Whose verdict it is: a role, with its lens if it has one. */
export type JudgeName = Examiner | `${Examiner}:${Lens}`;
const examiners = Role.options.filter((role): role is Examiner => !MADE.includes(ROLES[role].answer));
export const JudgeName = z.enum(
  examiners.flatMap((role): JudgeName[] => [role, ...Lens.options.map((lens) => `${role}:${lens}` as const)]),
);

export const Gate = z.enum(['prd', 'plan', 'ship']);
export type Gate = z.infer<typeof Gate>;
