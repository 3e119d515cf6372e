import { z } from 'zod';
import { Config } from '../config.ts';
import { LIMITS } from '../limits.ts';
import type { Parsed } from '../problem.ts';
import { readYaml, validateYaml } from './yaml.ts';

export function parseConfig(file: string, bytes: Uint8Array): Parsed<Config> {
  const yaml = readYaml(file, bytes, LIMITS.configBytes);
  return yaml.ok ? validateYaml(yaml.value, Config) : yaml;
}

/** For editors, which complete and check the file as it is typed. */
export const configJsonSchema = () => z.toJSONSchema(Config, { io: 'input', target: 'draft-7' });
