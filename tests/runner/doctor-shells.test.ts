import { expect, test, vi } from 'vitest';
import { runInClaude } from '../../src/runner/doctor/shells.ts';
import { World } from './world.ts';

const seen = vi.hoisted(() => ({}));
// Asks the scripted model for its first call, as Claude Code would.
vi.mock('../../src/runner/engines/claude.ts', () => ({
  async runClaude(request) {
    const body = JSON.stringify({ model: 'any', messages: [] });
    const reply = await fetch(`${request.runContext.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST', body });
    const { delta } = JSON.parse(/^data: (.*partial_json.*)$/m.exec(await reply.text())[1]);
    Object.assign(seen, request, { call: JSON.parse(delta.partial_json) });
    return {};
  },
}));

test("in Claude Code's sandbox, doctor gives a command as long as a check has", async () => {
  const { root } = new World();
  await runInClaude(['true'], { dirs: { root, runContext: { env: {} } }, launcher: { paths: { tmp: root } } }, 40);
  expect([seen.call.timeout, seen.commandMinutes]).toEqual([40 * 60_000, 40]);
  expect(seen.agent.silenceMinutes).toBeGreaterThan(40);
});
