import { z } from 'zod';
import { Config, settingsFor } from '../config.ts';
import { LIMITS } from '../limits.ts';
import { Role } from '../role.ts';
import { parseYaml } from './yaml.ts';

/** A model to escalate to is first used late in a job, so what would stop it then is said now. */
const Usable = Config.superRefine((config, context) => {
  for (const role of Role.options) {
    const { engine, escalatedTo } = settingsFor(config, role, true);
    if (engine !== 'codex' || !escalatedTo || Object.hasOwn(config.prices, escalatedTo)) continue;
    const message = 'Codex reports no cost, so this model needs a price under `prices`';
    context.addIssue({ code: 'custom', path: ['roles', role, 'escalate'], message });
  }
});

export const parseConfig = (file: string, bytes: Uint8Array) => parseYaml(file, bytes, LIMITS.configBytes, Usable);

/** For editors, which complete and check the file as it is typed. */
export const configJsonSchema = () => z.toJSONSchema(Config, { io: 'input', target: 'draft-7' });
