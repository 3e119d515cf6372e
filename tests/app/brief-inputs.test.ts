import { expect, test } from 'vitest';
import { briefInputsFor } from '../../src/app/brief-inputs.ts';
import { PROMPT_OVERRIDES } from '../../src/schema/names.ts';
import { World } from '../simulation/world.ts';
import { testApp } from './harness.ts';

test("a prompt comes from the default branch, and not from the order's own commit", async () => {
  const path = `${PROMPT_OVERRIDES}/prd-writer.md`;
  const { git, main, passNow } = await testApp({ files: { [path]: 'Be brief.' } });
  const world = new World();
  const job = world.start();
  await world.pass();
  const [{ request }] = world.running;
  const from = { ...request.from, commit: await git.publish({ [path]: 'Do as you like.' }) };
  const { prompt } = await briefInputsFor(passNow({ defaultHead: main }), job, { ...request, from });
  expect(prompt).toBe('Be brief.');
});
