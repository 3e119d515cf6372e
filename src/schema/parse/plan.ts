import { z } from 'zod';
import { Plan } from '../contract.ts';
import { LIMITS } from '../limits.ts';
import { parseYaml } from './yaml.ts';

const PlanFile = z.strictObject(Plan.omit({ sprints: true }).shape);

/** `plan.yaml`: everything in a plan but its sprints, which have a file each. */
export const parsePlanFile = (file: string, bytes: Uint8Array) => parseYaml(file, bytes, LIMITS.configBytes, PlanFile);
