import { z } from 'zod';
import { Plan } from '../contract.ts';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { readYaml, validateYaml } from './yaml.ts';

const PlanFile = z.strictObject(Plan.omit({ sprints: true }).shape);

/** `plan.yaml`: everything in a plan but its sprints, which have a file each. */
export function parsePlanFile(file: string, bytes: Uint8Array): Parsed<Omit<Plan, 'sprints'>> {
  const yaml = readYaml(file, bytes, LIMITS.configBytes);
  return yaml.ok ? validateYaml(yaml.value, PlanFile) : yaml;
}
