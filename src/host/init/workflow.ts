import { type Document, isCollection, isMap, isNode, isSeq, parseDocument, visit } from 'yaml';
import { ENGINES, inputFor, type EngineId } from '../../schema/engine.ts';
import { COMMITTED_ACTION, RUNNER_ACTION, type Installed } from '../../schema/installed.ts';
import { VERSION } from '../../schema/version.ts';
import { SYSTEMS } from '../system.ts';

/** A choice that is left out stays as the workflow has it. */
export interface Choices {
  os?: keyof typeof SYSTEMS;
  /** `copy`, for the runner's, or a reference such as `owner/repo/action@sha`. */
  action?: string;
}

interface Wanted extends Choices {
  /** What `sandbox.env` names. */
  secrets: string[];
  /** Those that must be given a credential. */
  engines: EngineId[];
}

type Step = Installed['steps'][number];

const COPY_STEP = ['jobs', 'order', 'steps', 0];
const copiesAction = ({ run }: Step) => typeof run === 'string' && run.includes('$SLIPWAY_VERSION.tar');
const checksOutAction = (step: Step) => step.with?.['sparse-checkout'] === COMMITTED_ACTION;
const passing = (name: string) => `\${{ secrets.${name} || vars.${name} }}`;

/** Sets the parts of a workflow that are Slipway's. The rest is the person's. */
export function updateWorkflow(workflow: Document, installed: Installed, template: string, wanted: Wanted): void {
  const job = ['jobs', installed.job];
  const step = [...job, 'steps', installed.index];
  const chosen = wanted.action ?? installed.action;
  const action = ['copy', `./${COMMITTED_ACTION}`].includes(chosen) ? RUNNER_ACTION : chosen;

  setVersion(workflow);
  if (wanted.os) setSystem(workflow, job, wanted.os);
  workflow.setIn([...step, 'uses'], action);
  passCredentials(workflow, [...step, 'with'], wanted.engines);
  passSecrets(workflow, [...step, 'env'], installed.steps[installed.index]?.env ?? {}, wanted.secrets);

  const fresh = parseDocument(template);
  addPushTrigger(workflow, job, fresh);

  const steps = workflow.getIn([...job, 'steps']);
  if (!isSeq(steps)) return;
  const copies = action === RUNNER_ACTION;
  steps.items = installed.steps.flatMap((each, index) => {
    const node = steps.items[index];
    if (checksOutAction(each) || (copiesAction(each) && !copies)) return [];
    if (copiesAction(each) && isMap(node)) node.set('run', fresh.getIn([...COPY_STEP, 'run']));
    const lacksCopy = index === installed.index && copies && !installed.steps.some(copiesAction);
    return lacksCopy ? [fresh.getIn(COPY_STEP), node] : [node];
  });
}

function setVersion(workflow: Document): void {
  const { contents } = workflow;
  if (isMap(workflow.get('env')) || !isMap(contents)) return workflow.setIn(['env', 'SLIPWAY_VERSION'], VERSION);
  workflow.delete('env');
  const env = workflow.createPair('env', { SLIPWAY_VERSION: VERSION });
  env.key.spaceBefore = true;
  const jobs = contents.items.findIndex(({ key }) => String(key) === 'jobs');
  contents.items.splice(jobs, 0, env);
}

/** It makes GitHub register the workflow. It is left out where a person's own job or condition would then run. */
function addPushTrigger(workflow: Document, path: string[], fresh: Document): void {
  const [triggers, jobs, job] = [workflow.get('on'), workflow.get('jobs'), workflow.getIn(path)];
  if (!isMap(triggers) || !isMap(jobs) || !isMap(job)) return;
  if (triggers.items.length > 1 || jobs.items.length > 1 || job.has('if')) return;
  triggers.set('push', fresh.getIn(['on', 'push']));
  job.items.unshift(workflow.createPair('if', fresh.getIn(['jobs', 'order', 'if'])));
}

function setSystem(workflow: Document, job: string[], os: keyof typeof SYSTEMS): void {
  const labels = workflow.getIn([...job, 'runs-on'], true);
  let found = false;
  visit(isNode(labels) ? labels : null, {
    Scalar(_, label) {
      if (!Object.hasOwn(SYSTEMS, String(label.value).toLowerCase())) return;
      label.value = SYSTEMS[os];
      found = true;
    },
  });
  if (!found) throw new Error("The workflow's `runs-on` names neither macOS nor Linux. Edit it, and leave out --os.");
}

/** A person may have taken out one of an engine's inputs so that another is used. */
function passCredentials(workflow: Document, inputs: unknown[], engines: EngineId[]): void {
  for (const { secrets } of engines.map((id) => ENGINES[id])) {
    if (secrets.some((secret) => workflow.hasIn([...inputs, inputFor(secret)]))) continue;
    for (const secret of secrets) workflow.setIn([...inputs, inputFor(secret)], `\${{ secrets.${secret} }}`);
  }
}

function passSecrets(workflow: Document, env: unknown[], passed: Record<string, unknown>, secrets: string[]): void {
  const invalid = secrets.find((name) => !/^(?!GITHUB_)[a-z_]\w*$/i.test(name));
  if (invalid !== undefined) throw new Error(`sandbox.env names "${invalid}", which no Actions secret can be called.`);

  for (const [name, value] of Object.entries(passed)) {
    if (value === passing(name) && !secrets.includes(name)) workflow.deleteIn([...env, name]);
  }
  const rest = workflow.getIn(env);
  if (!isCollection(rest) || rest.items.length === 0) workflow.deleteIn(env);
  for (const name of secrets) if (!Object.hasOwn(passed, name)) workflow.setIn([...env, name], passing(name));
}
