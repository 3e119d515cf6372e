import { stripVTControlCharacters } from 'node:util';
import type { TestCount } from '../schema/result.ts';
import { sumCounts } from '../toolchains/common/test-counts.ts';
import { fromToolchains } from '../toolchains/toolchains.ts';

const READERS = fromToolchains(({ tests }) => tests?.counts);

export const plainOutput = (output: string) => stripVTControlCharacters(output).replace(/\r\n?/g, '\n');

/** The sum of every test summary in a command's output. Undefined means unknown, which is not zero. */
export function countTests(output: string): TestCount | undefined {
  const plain = plainOutput(output);
  const counts = READERS.flatMap((read) => read(plain));
  return counts.length > 0 ? sumCounts(counts) : undefined;
}
