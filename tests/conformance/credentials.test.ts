import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/schema/package.ts';
import { ENGINES, watchOrder } from '../runner/start-up-environments.ts';

/** The version that `action.yml` asks a runner for. */
const NODE = packagePath('.tools/bin/node');

describe.runIf(process.platform === 'linux').each(Object.keys(ENGINES))('with the %s engine', (engine) => {
  test("on a runner's Node, the Action itself keeps no credential in its environment or arguments", async () => {
    const { ending, action, children } = await watchOrder(engine, NODE);
    expect(ending).toBe('complete');
    expect(action).not.toEqual([]);
    expect([...action, ...children].filter(({ holds }) => holds.length > 0)).toEqual([]);
  });
});
