import type { Probot } from 'probot';
import { z } from 'zod';
import { User } from '../github/fields.ts';
import { mayHoldCommand, parseCommand } from '../schema/parse/command.ts';
import type { JobEvent } from './events.ts';
import { issueOfBranch } from './observe/activity.ts';
import type { ReadScope } from './passes.ts';
import type { RepoLoops } from './repo-loops.ts';

const Payload = z.object({
  action: z.string().optional(),
  repository: z.object({ id: z.number(), full_name: z.string(), default_branch: z.string().optional() }).optional(),
  sender: User,
  ref: z.string().nullish(),
  comment: z.object({ id: z.number(), body: z.string() }).optional(),
  requested_action: z.object({ identifier: z.string().optional() }).optional(),
  check_run: z.object({ external_id: z.string().nullish() }).optional(),
  check_suite: z.object({ head_branch: z.string().nullish() }).optional(),
  pull_request: z.object({ merged: z.boolean().nullish() }).optional(),
});
type Payload = z.infer<typeof Payload>;

/** A webhook makes the loop look sooner. Only a button press would be lost with it. */
export function listenToWebhooks(probot: Probot, repos: RepoLoops): void {
  probot.onAny(({ id, name, payload: raw }) => {
    const payload = Payload.parse(raw);
    const { repository } = payload;
    const loop = repository && repos.loops.get(repository.id);
    const info = loop?.repo.client.info;
    const isAsKnown =
      repository?.full_name === `${info?.owner}/${info?.name}` &&
      (repository.default_branch ?? info?.defaultBranch) === info?.defaultBranch;
    const isDormant = !loop && repository && repos.dormancy.has(repository.id);
    // Only a change to its default branch can bring a dormant repository the workflow.
    const mayWake = name === 'repository' || payload.ref === `refs/heads/${repository?.default_branch}`;
    if (isDormant ? mayWake : !isAsKnown) void repos.refresh();

    // An edit in the same second leaves no trace in the API.
    const { action, comment } = payload;
    if (action === 'created' && comment && !mayHoldCommand(comment.body))
      loop?.repo.nonCommandComments.set(comment.id, true);

    const event = pressIn(payload, `button:${id}`);
    const scope = scopeFor(name, payload, payload.sender.login === repos.identity?.login);
    if (event) loop?.post(event);
    if (scope) loop?.wake(scope);
    // GitHub's list of runs may trail its webhook.
    if (scope?.runs && loop) setTimeout(() => loop.wake(scope), loop.repo.timing.pollRuns).unref();
  });
}

function scopeFor(event: string, { action, pull_request }: Payload, isOurOwn: boolean): ReadScope | undefined {
  if (event === 'workflow_run') return action === 'completed' ? { git: true, runs: true } : undefined;
  if (isOurOwn && !pull_request?.merged) return undefined;
  if (['check_run', 'check_suite', 'status'].includes(event)) return { git: true, ci: true };
  if (event === 'push') return { git: true };
  return event.startsWith('issue') || event.startsWith('pull_request') ? { git: true, activity: true } : undefined;
}

/** A button's identifier is a command, and "Re-run" is `retry`. */
function pressIn(
  { action, sender, requested_action, check_run, check_suite }: Payload,
  source: string,
): JobEvent | undefined {
  const text = action === 'rerequested' ? 'retry' : requested_action?.identifier;
  const command = text && parseCommand(`/slipway ${text}`);
  const issue = Number(check_run?.external_id?.split('/')[0]) || issueOfBranch(check_suite?.head_branch ?? '');
  return command && issue ? { type: 'button-pressed', issue, source, command, user: sender } : undefined;
}
