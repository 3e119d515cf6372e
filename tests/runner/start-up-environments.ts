import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { basicAuthorization } from '../../src/git/git.ts';
import { orNothing } from '../../src/schema/or-nothing.ts';
import { answer, bash, inTurns } from '../support/model-server.ts';
import { hasSandbox } from '../support/needs.ts';
import { RUNTIME_TOKEN, startAction } from './action-process.ts';
import { MODEL_KEY, withClaude } from './with-claude.ts';
import { answering, check, GITHUB_TOKEN, SANDBOXED, World } from './world.ts';

const CREDENTIALS = {
  model: MODEL_KEY,
  subscription: 'stand-in-subscription-token-3310',
  openai: 'stand-in-openai-key-2210',
  github: GITHUB_TOKEN,
  gitHeader: basicAuthorization(GITHUB_TOKEN),
  runtime: RUNTIME_TOKEN,
  identity: 'stand-in-id-request-token-9054',
};
const WORK = 'sleep 1.01';

export const ENGINES = {
  async command(world) {
    world.inputs['anthropic-api-key'] = MODEL_KEY;
    return world.agent('builder', `${WORK}; ${answering()}`);
  },
  claude: async (world) => (await withClaude(world, inTurns(bash(WORK), answer({})))).agent('builder'),
};

/** Runs an order through the built Action, and says which credentials each of its processes started with. Linux only. */
export async function watchOrder(engine, node = process.execPath) {
  const world = new World();
  Object.assign(world.inputs, {
    'claude-code-oauth-token': CREDENTIALS.subscription,
    'openai-api-key': CREDENTIALS.openai,
  });
  Object.assign(world.env, {
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: CREDENTIALS.identity,
    UNDER_ANOTHER_NAME: `Bearer ${MODEL_KEY}`,
  });
  const recorded = recordShortLived(world);
  const order = { sandbox: { ...SANDBOXED, enabled: hasSandbox() }, checks: [check('true')] };
  const { child, result } = await startAction(world, { ...order, agent: await ENGINES[engine](world) }, node);

  const seen = new Set();
  const timer = setInterval(() => {
    const family = familyOf(child.pid);
    // Start-up is over once the Action has a child.
    if (family.length > 1) for (const pid of family) seen.add(orNothing(() => startOf(pid)) ?? '');
  }, 25);
  const { ending } = await result.finally(() => clearInterval(timer));

  const processes = [...seen, ...recorded()].map((text) => ({
    command: text.split('\n')[0].replaceAll('\0', ' ').slice(0, 200),
    holds: Object.keys(CREDENTIALS).filter((name) => text.includes(CREDENTIALS[name])),
  }));
  const isAction = ({ command }) => /^\S+ \S+\/action\/dist\/(index|order)\.mjs/.test(command);
  return { ending, action: processes.filter(isAction), children: processes.filter((each) => !isAction(each)) };
}

/** What must be among the children, or the watch missed something. */
export const expectedOf = (engine) => [
  /git .*fetch/,
  /npm config/,
  /^sleep 1\.01/,
  engine === 'claude' ? /claude --print/ : /^\S*bash .*agents/,
];

const startOf = (pid) =>
  ['cmdline', 'environ'].map((file) => readFileSync(`/proc/${pid}/${file}`, 'latin1')).join('\n');

/** Goes down from one process, so that no other on the machine is looked at. */
function familyOf(pid) {
  const threads = orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const listed = threads.map((thread) => orNothing(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8')));
  return [pid, ...(listed.join(' ').match(/\d+/g) ?? []).flatMap(familyOf)];
}

/** These end too soon to be caught, so each writes down what it started with. */
function recordShortLived(world) {
  const folder = join(world.root, 'started');
  mkdirSync(folder);
  const record = `[ -w ${folder} ] && { cat /proc/$$/cmdline; echo; cat /proc/$$/environ; } >${folder}/$$`;
  world.install('git', `${record}\nexec ${execFileSync('which', ['git']).toString().trim()} "$@"`);
  world.install('npm', `${record}\nexit 1`);
  return () => readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
}
