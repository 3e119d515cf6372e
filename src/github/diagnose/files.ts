import { fail, ok, warn, type DiagnosisOutcome } from '../../schema/diagnosis.ts';
import { COMMITTED_ACTION, Installed, RUNNER_ACTION, WORKFLOW_PATH } from '../../schema/installed.ts';
import { CONFIG_PATHS, WORKFLOW_FILE } from '../../schema/names.ts';
import { parseConfig } from '../../schema/parse/config.ts';
import { parseWorkflow } from '../../schema/parse/workflow.ts';
import { describeProblem } from '../../schema/problem.ts';
import { VERSION } from '../../schema/version.ts';
import { RUN_INIT, WORKFLOW_PROBLEMS, type WorkflowProblem } from '../../schema/workflow-problems.ts';
import { unless } from '../errors.ts';
import type { DiagnosisContext } from './context.ts';

const failWith = (problem: WorkflowProblem) => fail(WORKFLOW_PROBLEMS[problem].cause, WORKFLOW_PROBLEMS[problem].fix);

async function read({ api }: DiagnosisContext, path: string): Promise<Buffer | undefined> {
  const file = await unless([404], api.request('GET /repos/{owner}/{repo}/contents/{path}', { path }));
  return file && 'content' in file ? Buffer.from(file.content, 'base64') : undefined;
}

async function readConfig(context: DiagnosisContext) {
  for (const path of CONFIG_PATHS) {
    const bytes = await read(context, path);
    if (bytes) return parseConfig(path, bytes);
  }
  return parseConfig(CONFIG_PATHS[0], Buffer.from('{}'));
}

export async function checkConfig(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const config = await readConfig(context);
  if (!config.ok) return fail(config.problems.map(describeProblem).join(' '), 'Correct it on the default branch.');
  if (config.value.sandbox.enabled) return ok('Valid.');
  return warn('The sandbox is off: agents can read all that the runner can.', 'Remove `sandbox.enabled: false`.');
}

export async function checkWorkflow(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const text = (await read(context, WORKFLOW_PATH))?.toString();
  if (text === undefined) return failWith('missing');

  const config = await readConfig(context);
  const passed = new Set(text.match(/\w+(?=: )/g));
  const withheld = config.ok ? config.value.sandbox.env.filter((name) => !passed.has(name)) : [];
  if (withheld.length > 0) return fail(`It does not pass ${withheld.join(', ')}, which sandbox.env names.`, RUN_INIT);

  const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}';
  const registered = await unless([404], context.api.request(route, { workflow_id: WORKFLOW_FILE }));
  if (!registered) return failWith('unregistered');
  return registered.state === 'active' ? ok('Active.') : failWith('disabled');
}

export async function checkVersion(context: DiagnosisContext): Promise<DiagnosisOutcome> {
  const bytes = await read(context, WORKFLOW_PATH);
  if (!bytes) return warn(`Unknown, since ${WORKFLOW_PATH} is missing.`, RUN_INIT);
  const workflow = parseWorkflow(WORKFLOW_PATH, bytes, Installed);
  if (!workflow.ok) return fail(workflow.problems.map(describeProblem).join(' '), `Delete the file. ${RUN_INIT}`);

  const { version = 'an earlier release', action } = workflow.value;
  const upgrade = `With Slipway ${VERSION}, run \`slipway runner\` on the runner. ${RUN_INIT}`;
  if (action === `./${COMMITTED_ACTION}`) return fail(`The workflow runs an old Action, from ${action}.`, upgrade);
  if (version !== VERSION) return warn(`The workflow is from ${version}, and the App is ${VERSION}.`, upgrade);
  return ok(
    `The workflow is from ${VERSION}, and uses ${action === RUNNER_ACTION ? "the runner's Action of that version" : action}.`,
  );
}
