import { z } from 'zod';
import { Config } from '../config.ts';
import { LIMITS } from '../limits.ts';
import { parseYaml } from './yaml.ts';

export const parseConfig = (file: string, bytes: Uint8Array) => parseYaml(file, bytes, LIMITS.configBytes, Config);

/** For editors, which complete and check the file as it is typed. */
export const configJsonSchema = () => z.toJSONSchema(Config, { io: 'input', target: 'draft-7' });
