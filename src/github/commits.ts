import { z } from 'zod';
import { Sha } from '../schema/order.ts';
import type { Api } from './api.ts';

const Account = z.object({ id: z.number(), login: z.string() });
const Commit = z.object({ sha: Sha, verification: z.object({ verified: z.boolean(), reason: z.string() }) });

export const commits = (api: Api) => ({
  /** The name and address by which GitHub knows a commit to be that account's. */
  async authorOf(username: string): Promise<string> {
    const { id, login } = await api.get('GET /users/{username}', { username }, Account);
    return `${login} <${id}+${login}@users.noreply.github.com>`;
  },

  /** GitHub signs an App's commit only if it names no author or committer. No ref moves. */
  async createSignedCommit(commit: { tree: string; parents: string[]; message: string }): Promise<string> {
    const { sha, verification } = await api.write('POST /repos/{owner}/{repo}/git/commits', commit, Commit, 'update');
    if (!verification.verified) throw new Error(`GitHub did not sign the commit ${sha}: ${verification.reason}.`);
    return sha;
  },
});
