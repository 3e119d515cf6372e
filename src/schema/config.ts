import { z } from 'zod';
import { DEFAULT_ENGINE, ENGINE_IDS, ENGINES } from './engine.ts';
import { Role, ROLES, writesFiles } from './role.ts';

const command = z.string().trim().min(1);
const dollars = z.number().positive();
const gateMode = z.enum(['review', 'notify']).default('review');

export const Engine = z.union([z.enum(ENGINE_IDS), z.strictObject({ command: z.array(z.string()).min(1) })]);
export type Engine = z.infer<typeof Engine>;

export const Commands = z.strictObject({
  setup: command.optional(),
  build: command.optional(),
  /** Applied to agents' work. It is no check. */
  format: command.optional(),
  lint: command.optional(),
  test: command.optional(),
  serve: command.optional(),
});
export type Commands = z.infer<typeof Commands>;

/** Dollars per million tokens, for engines that report tokens only. */
export const Price = z.strictObject({
  input: dollars,
  cachedInput: dollars.optional(),
  cacheWrite: dollars.optional(),
  output: dollars,
});
export type Price = z.infer<typeof Price>;

export const Sandbox = z.strictObject({
  enabled: z.boolean().default(true),
  network: z.array(z.string()).default([]),
  env: z.array(z.string()).default([]),
});
export type Sandbox = z.infer<typeof Sandbox>;

/** A program that runs beside the project's commands, such as a database. `ready` passes once it can be used. */
export const Service = z.strictObject({ name: z.string().trim().min(1), run: command, ready: command.optional() });
export type Service = z.infer<typeof Service>;

/** How hard a model thinks. These are the levels that every engine knows. */
export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);

const RoleSettings = z.strictObject({
  engine: Engine.optional(),
  model: z.string().optional(),
  effort: Effort.optional(),
  /** The model for a task's last attempt. */
  escalate: z.string().trim().min(1).optional(),
  timeout: z.number().positive().optional(),
  allowance: dollars.optional(),
});

export const Config = z.strictObject({
  engine: Engine.default(DEFAULT_ENGINE),
  roles: z.partialRecord(Role, RoleSettings).default({}),
  prices: z.record(z.string(), Price).default({}),
  trigger: z.enum(['label', 'all']).default('label'),
  commands: Commands.extend({ timeout: z.number().positive().optional() }).default({}),
  checks: z
    .array(z.strictObject({ name: z.string(), run: command, owner: z.enum(['code', 'ui', 'docs']).default('code') }))
    .default([]),
  services: z.array(Service).default([]),
  loops: z.int().min(1).default(3),
  parallel: z.int().min(1).max(3).default(3),
  runner: z.strictObject({ slots: z.int().min(1).default(3) }).prefault({}),
  budget: z
    .strictObject({
      target: dollars.default(8),
      alarm: dollars.default(15),
      stop: dollars.default(25),
      hours: z.number().positive().default(2),
    })
    .prefault({}),
  review: z
    .strictObject({
      iterations: z.int().min(1).max(10).default(1),
      convergence: z.enum(['fast', 'deep', 'perfect']).default('fast'),
    })
    .prefault({}),
  gates: z
    .strictObject({
      prd: gateMode,
      plan: gateMode,
      approvers: z.array(z.string()).default([]),
      signoff: z
        .array(z.strictObject({ paths: z.array(z.string()).min(1), by: z.array(z.string()).min(1) }))
        .default([]),
    })
    .prefault({}),
  sandbox: Sandbox.prefault({}),
  ship: z
    .strictObject({
      merge: z.enum(['manual', 'on-approval']).default('manual'),
      release: z.enum(['draft', 'publish', 'none']).default('draft'),
      version: z.union([z.enum(['auto']), z.boolean()]).default('auto'),
      records: z.boolean().default(false),
      ci: z.enum(['auto', 'early']).default('auto'),
      ignoreChecks: z.array(z.string().trim().min(1)).default([]),
    })
    .prefault({}),
  notify: z.strictObject({ shipped: z.string().optional() }).default({}),
});
export type Config = z.infer<typeof Config>;

/** The commands that the configuration names, without their settings. */
export const configuredCommands = ({ commands: { timeout: _minutes, ...commands } }: Config): Commands => commands;

/** How long each of the project's commands may run. */
export const commandMinutes = ({ commands }: Config) => commands.timeout ?? 30;

/** What a role that writes files needs for its own work, beside one run of the slowest command. */
const WORKING_MINUTES = 15;
/** A stronger model costs about this many times as much for the same work. */
const ESCALATED_ALLOWANCE = 2;

/** How one role runs: its own settings over the defaults. */
export function settingsFor(config: Config, role: Role, isLastAttempt = false) {
  const { writesCode } = ROLES[role];
  const own = config.roles[role];
  const engine = own?.engine ?? config.engine;
  const escalatedTo = isLastAttempt ? own?.escalate : undefined;
  const leastMinutes = writesFiles(role) ? (config.commands.timeout ?? 0) + WORKING_MINUTES : 0;
  return {
    engine,
    escalatedTo,
    effort: own?.effort,
    model: escalatedTo ?? own?.model ?? (typeof engine === 'string' ? ENGINES[engine].defaultModel : undefined),
    timeoutMinutes: own?.timeout ?? Math.max(writesCode ? 45 : 20, leastMinutes),
    allowanceUsd: own?.allowance ?? (writesCode ? 5 : 2) * (escalatedTo ? ESCALATED_ALLOWANCE : 1),
  };
}

/** The engines that some role runs on, leaving out `command`. */
export const enginesInUse = (config: Config) =>
  ENGINE_IDS.filter((id) => Role.options.some((role) => settingsFor(config, role).engine === id));
