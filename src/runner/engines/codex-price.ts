import { z } from 'zod';
import type { Price } from '../../schema/config.ts';

export const Usage = z.object({
  input_tokens: z.number(),
  input_tokens_details: z
    .object({ cached_tokens: z.number().nullish(), cache_write_tokens: z.number().nullish() })
    .nullish(),
  output_tokens: z.number(),
});

// OpenAI's surcharges, as multiples of a model's price. A long prompt makes the whole request dearer.
const CACHE_WRITE = 1.25;
const LONG_PROMPT = { overTokens: 272_000, input: 2, output: 1.5 };

/** The dollars that one response cost. */
export function costOf(usage: z.infer<typeof Usage>, price: Price): number {
  const { input, cachedInput = input, cacheWrite = input * CACHE_WRITE, output } = price;
  const read = usage.input_tokens_details?.cached_tokens ?? 0;
  const written = usage.input_tokens_details?.cache_write_tokens ?? 0;
  const prompt = (usage.input_tokens - read - written) * input + read * cachedInput + written * cacheWrite;
  const times = usage.input_tokens > LONG_PROMPT.overTokens ? LONG_PROMPT : { input: 1, output: 1 };
  return (prompt * times.input + usage.output_tokens * output * times.output) / 1e6;
}
