import { describe, expect, test } from 'vitest';
import { ENGINES, expectedOf, watchOrder } from './start-up-environments.ts';

describe.runIf(process.platform === 'linux').each(Object.keys(ENGINES))('with the %s engine', (engine) => {
  test('nothing that the Action starts has a credential in its environment or arguments', async () => {
    const { ending, children } = await watchOrder(engine);
    expect(ending).toBe('complete');
    expect(children.filter(({ holds }) => holds.length > 0)).toEqual([]);
    for (const command of expectedOf(engine))
      expect(children).toContainEqual({ command: expect.stringMatching(command), holds: [] });
  });
});
