import { describe, expect, test } from 'vitest';
import { withoutCredentials } from '../../src/runner/start/credentials.ts';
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

test("a placeholder key that is part of the repository's name does not take that name away", () => {
  const env = { 'INPUT_OPENAI-API-KEY': 'placeholder', GITHUB_REPOSITORY: 'o/placeholder-app', COPY: 'placeholder' };
  expect(withoutCredentials(env)).toEqual({ GITHUB_REPOSITORY: 'o/placeholder-app' });
});
