import { expect, test } from 'vitest';
import { costOf } from '../../src/runner/engines/codex-price.ts';

const PRICE = { input: 2, cachedInput: 0.2, output: 12 };
const usage = (input_tokens) => ({
  input_tokens,
  input_tokens_details: { cached_tokens: 100_000, cache_write_tokens: 100_000 },
  output_tokens: 10_000,
});

test.each([
  ['a cache write costs a quarter more', usage(272_000), PRICE, 0.144 + 0.02 + 0.25 + 0.12],
  ['a cache write may have a price of its own', usage(200_000), { ...PRICE, cacheWrite: 2 }, 0.02 + 0.2 + 0.12],
  ['a long prompt makes the whole request dearer', usage(300_000), PRICE, 2 * (0.2 + 0.02 + 0.25) + 1.5 * 0.12],
])('%s', (_name, used, price, usd) => expect(costOf(used, price)).toBeCloseTo(usd, 6));
