import { PassThrough } from 'node:stream';
import { z } from 'zod';
import { readJson } from '../json.ts';
import { permissionFor } from './claude-permissions.ts';
import type { AgentRequest } from './engine.ts';

const Applied = z.object({ response: z.object({ applied: z.object({ effort: z.unknown().optional() }) }) });

const Cue = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: z.unknown() }),
  z.object({ type: z.literal('control_response'), response: z.unknown() }),
  z.object({ type: z.literal('result') }),
]);

/** What Slipway says to Claude Code. It goes by standard input, which no command can reach. */
export class ClaudeInput {
  readonly stream = new PassThrough();
  /** The model would have run at another effort than the role's, so it was never given the task. */
  isEffortRefused = false;
  readonly #request: AgentRequest;
  readonly #task: object;

  constructor(request: AgentRequest, task: object) {
    this.#request = request;
    this.#task = task;
    const askSettings = { type: 'control_request', request_id: 'settings', request: { subtype: 'get_settings' } };
    this.#send(request.agent.effort ? askSettings : task);
  }

  /** Replies to a line of Claude Code's output, if it calls for that. */
  replyTo(line: string) {
    const { agent, launcher } = this.#request;
    const cue = readJson(Cue, line);
    if (cue?.type === 'result') this.stream.end();
    if (cue?.type === 'control_request') {
      const response = permissionFor(cue.request, agent.role, launcher.paths);
      this.#send({ type: 'control_response', response: { subtype: 'success', request_id: cue.request_id, response } });
    }
    if (cue?.type === 'control_response') {
      this.isEffortRefused = Applied.safeParse(cue.response).data?.response.applied.effort !== agent.effort;
      if (this.isEffortRefused) this.stream.end();
      else this.#send(this.#task);
    }
  }

  #send(message: object) {
    if (!this.stream.writableEnded) this.stream.write(`${JSON.stringify(message)}\n`);
  }
}
