import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Role } from '../../src/schema/role.ts';
import { CLAUDE_BINARY, say, startModelServer } from '../../tests/support/model-server.ts';
import { claudeOnRunner } from '../../tests/support/stack/claude.ts';
import { CONCEPT } from '../../tests/support/stack/stack.ts';
import { figure, rounded, sum } from '../figures.ts';
import { withRig } from '../rig.ts';

/** One job with the pinned Claude Code and a scripted model. */
export async function prompts() {
  let close;
  const { github, requestsOf } = await claudeOnRunner({}, (cleanUp) => (close = cleanUp));
  return withRig({ config: { engine: 'claude' }, github }, async (rig) => {
    await (await rig.repo.openIssue({ body: CONCEPT })).driveTo('ship');
    const orders = Role.options.flatMap((role) =>
      requestsOf(role).flatMap(({ turn, fixedBytes }) => (turn === 0 ? [{ role, fixedBytes }] : [])),
    );
    const mean = sum(orders.map(({ fixedBytes }) => fixedBytes)) / orders.length;
    const usual = await bytesByDefault(mkdtempSync(join(rig.root, 'home-')));
    return [
      figure('Fixed bytes in a model request', (100 * mean) / usual, "% of Claude Code's default", {
        note: `${rounded(mean / 1000)} KB, mean of ${orders.length} orders, against ${rounded(usual / 1000)} KB`,
        detail: orders,
      }),
    ];
  }).finally(close);
}

async function bytesByDefault(home) {
  const model = await startModelServer(() => say('Hello.'));
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: home,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'stand-in-model-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const asking = promisify(execFile)(CLAUDE_BINARY, ['--print', '--model=sonnet'], { cwd: home, env });
  asking.child.stdin.end('Say hello.');
  await asking.finally(model.close);
  return Math.max(...model.requests.map(({ fixedBytes }) => fixedBytes));
}
