import { z } from 'zod';
import { readJson } from '../json.ts';
import type { ProcessOutcome } from '../processes/launcher.ts';
import { didNotStart, type AgentResult } from './engine.ts';
import type { ProviderWaits } from './provider-waits.ts';
import { endingOfRefusal, isRejectedCredential } from './refusal.ts';

const Final = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  total_cost_usd: z.number().nonnegative(),
  terminal_reason: z.string().nullish(),
  stop_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).default([]),
  structured_output: z.unknown().optional(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: z.unknown() })).default([]),
});

const Retry = z.object({
  type: z.literal('system'),
  subtype: z.literal('api_retry'),
  retry_delay_ms: z.number(),
  error_status: z.number().nullish(),
  error: z.string().catch(''),
});

const Event = z.discriminatedUnion('type', [
  Final,
  z.looseObject({ type: z.literal('system') }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.object({ type: z.enum(['assistant', 'user']), message: z.object({ content: z.unknown() }) }),
]);

const AnswerCall = z.object({ type: z.literal('tool_use'), name: z.literal('StructuredOutput'), input: z.unknown() });

/** A model whose long answer did not fit the schema may send a stub that does. It is far shorter than what came before. */
const PLACEHOLDER = { afterCharacters: 1000, share: 0.1 };

type Conclusion = Omit<AgentResult, 'transcript' | 'costUsd'>;

/** What Claude Code's stream of JSON lines says about a run. */
export class ClaudeEvents {
  /** A refusal that is not worth waiting out. Claude Code would go on trying for hours. */
  refusal: Conclusion | undefined;
  readonly #waits: ProviderWaits;
  #hasStarted = false;
  #final: z.infer<typeof Final> | undefined;
  #resetsAt: Date | undefined;
  /** The answer in the model's last message. Claude Code drops it if that message crosses the allowance. */
  #lastAnswer: unknown;
  #longestAnswer = 0;
  readonly #transcript: string[] = [];

  constructor(waits: ProviderWaits) {
    this.#waits = waits;
  }

  add(line: string) {
    const event = readJson(Event, line);
    if (!event) return;
    this.#hasStarted = true;
    if (event.type === 'result') this.#final = event;
    else if (event.type === 'system') this.refusal ??= this.#refusalIn(Retry.safeParse(event).data);
    else if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.#resetsAt = status === 'rejected' && resetsAt ? new Date(resetsAt * 1000) : undefined;
    } else {
      const { content } = event.message;
      this.#transcript.push(JSON.stringify({ [event.type]: content }, withoutImages));
      if (event.type === 'assistant') this.#lastAnswer = AnswerCall.safeParse([content].flat().at(-1)).data?.input;
      this.#longestAnswer = Math.max(this.#longestAnswer, JSON.stringify(this.#lastAnswer ?? '').length);
    }
  }

  #refusalIn(retry: z.infer<typeof Retry> | undefined) {
    if (!retry) return undefined;
    const { error_status: status, retry_delay_ms: ms, error } = retry;
    if (!isRejectedCredential(status) && this.#waits.accept(ms)) return undefined;
    return endingOfRefusal(status, `${status ?? ''} ${error}`.trim(), this.#resetsAt ?? new Date(Date.now() + ms));
  }

  #answered(answer: unknown): Conclusion {
    const longest = this.#longestAnswer;
    return longest >= PLACEHOLDER.afterCharacters && JSON.stringify(answer).length < longest * PLACEHOLDER.share
      ? { ending: 'malformed', detail: 'The full answer did not fit the schema, and a placeholder took its place.' }
      : { ending: 'complete', answer };
  }

  /** What holds however the run ended. */
  account() {
    const denials = this.#final?.permission_denials ?? [];
    return {
      costUsd: this.#final?.total_cost_usd ?? (this.#hasStarted ? null : 0),
      denials: denials.map(({ tool_name, tool_input }) => `${tool_name} ${JSON.stringify(tool_input)}`),
      transcript: this.#transcript.join('\n'),
    };
  }

  conclusion(outcome: ProcessOutcome): Conclusion {
    if (this.refusal) return this.refusal;
    if (!this.#hasStarted) return didNotStart('claude', outcome);
    if (!this.#final) return { ending: 'lost', detail: `Claude Code exited with code ${outcome.code} and no result.` };

    // A subtype of `success` also covers failed requests, and a model that never answered.
    const { subtype, is_error, terminal_reason, api_error_status, structured_output, result, errors } = this.#final;
    const words = [result, ...errors].filter(Boolean).join('\n');
    if (structured_output !== undefined && !is_error) return this.#answered(structured_output);
    if (subtype === 'error_max_budget_usd')
      return this.#lastAnswer ? this.#answered(this.#lastAnswer) : { ending: 'allowance', detail: words };
    if (this.#final.stop_reason === 'refusal') return endingOfRefusal(400, words);
    if (terminal_reason === 'api_error') return endingOfRefusal(api_error_status, words, this.#resetsAt);
    return { ending: 'malformed', detail: `The agent gave no answer that fits the schema.\n${words}` };
  }
}

const withoutImages = (key: string, value: unknown) =>
  key === 'source' && typeof value === 'object' ? undefined : value;
