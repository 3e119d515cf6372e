import { z } from 'zod';
import type { Api } from './api.ts';
import { unless } from './errors.ts';

const BranchRule = z.object({ type: z.string(), parameters: z.record(z.string(), z.unknown()).default({}) });
export type BranchRule = z.infer<typeof BranchRule>;

const BranchRules = z.array(BranchRule);
const Branch = z.object({ protection: z.object({ enabled: z.boolean().default(false) }) });

export const rules = (api: Api) => ({
  /** The active rules of every ruleset that covers a branch, which need not exist. A plan without rulesets has none. */
  branchRules: async (branch: string): Promise<BranchRule[]> =>
    (await unless([403], api.list('GET /repos/{owner}/{repo}/rules/branches/{branch}', { branch }, BranchRules))) ?? [],

  hasClassicProtection: async (branch: string) =>
    (await api.get('GET /repos/{owner}/{repo}/branches/{branch}', { branch }, Branch)).protection.enabled,
});
