import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { filesOf } from '../schema/contract.ts';
import type { AgentOrder, Order } from '../schema/order.ts';
import { hasLostTests, isGreen, passedTests, type Result } from '../schema/result.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import { NO_SPACE } from '../schema/run-log.ts';
import { capturePages, printPages } from './browser/pages.ts';
import { runChecks, runChecksAt } from './checks/repeated-checks.ts';
import { watchStaleFiles } from './checks/stale-files.ts';
import { retryIfTransient } from './checks/transient-faults.ts';
import { UntouchedBase } from './checks/untouched-base.ts';
import { completeBrief } from './engines/brief.ts';
import { gatherImages } from './engines/images.ts';
import { runAgent } from './engines/index.ts';
import type { Deadline } from './processes/deadline.ts';
import type { Artifact } from './result/artifact.ts';
import { finishWork } from './result/finishing.ts';
import { Halt } from './result/halt.ts';
import { logGroup } from './result/log-group.ts';
import { log } from './result/log.ts';
import type { Meter } from './result/meter.ts';
import { changesSince, tamperedFiles } from './workspace/changes.ts';
import { fullDisk, haltIfDiskFull } from './workspace/disk.ts';
import type { Checkout, OrderDirs } from './workspace/order-dirs.ts';
import type { Store } from './workspace/store.ts';
import { refuseSubmoduleEdits } from './workspace/submodule-edits.ts';
import { asCheckedOut, surveyAll, surveyTracked, type Survey } from './workspace/survey.ts';
import { commitWork } from './workspace/work.ts';

export interface OrderContext {
  order: Order;
  /** It grows as the order goes, so an early ending keeps what came before. */
  result: Result;
  dirs: OrderDirs;
  store: Store;
  artifact: Artifact;
  deadline: Deadline;
  meter: Meter;
}

/** An order, in one of its checkouts. */
export type CheckoutContext = OrderContext & Checkout;

/** Carries out an order's parts in turn: baseline, checks, pages and agent. */
export async function execute(orderContext: OrderContext, checkingOut: Promise<Checkout>) {
  const { order, result, dirs } = orderContext;
  await endOnFailure(orderContext, async () => {
    const context = { ...orderContext, ...(await checkingOut) };
    await haltIfDiskFull(dirs.root);
    const base = order.untouched && new UntouchedBase(order.untouched, context);
    await base?.beforeChecks();
    await runBaseline(context);
    await logGroup('Checks', () => check(context, base));
    await context.services.sharePorts();
    if (order.onRed === 'stop' && isRed(context)) return;
    if (order.capture) await logGroup('Pages', () => capture(context));
    if (order.agent) await runAgentStep(order.agent, context, base);
  });
  result.seconds = Math.round(performance.now()) / 1000;
}

async function runBaseline(context: OrderContext) {
  const { baseline, base } = context.order;
  if (!baseline || !base) return;
  const results = (context.result.baseline = []);
  await logGroup('Baseline', () => runChecksAt(base, baseline, { ...context, label: 'baseline' }, results));
}

async function check(context: CheckoutContext, base: UntouchedBase | undefined) {
  const { order, result } = context;
  const stale =
    base && order.onRed === 'stop' && order.untouched?.examine !== 'here' ? watchStaleFiles(context, base) : undefined;
  await runChecks(order.checks, { ...context, label: 'check', afterCommand: stale?.afterCommand }, result.checks);
  await retryIfTransient(result.checks, context);
  await base?.afterChecks(result.checks);
  if (stale && result.checks.every(isGreen)) result.checks = await stale.mark(result.checks);
}

function isRed({ order: { testFloor }, result: { checks, baseline = [] } }: OrderContext) {
  const floor = testFloor && (passedTests(baseline) ?? testFloor.passed);
  return !checks.every(isGreen) || hasLostTests(floor, checks);
}

/** The role's time, counted from now. Its pages have as long. */
const agentDeadline = ({ order, deadline }: OrderContext) => deadline.within(order.agent?.timeoutMinutes);

async function capture(context: CheckoutContext) {
  const { order, result, artifact, launcher } = context;
  const { signal } = agentDeadline(context);
  result.pages = await capturePages(order.capture, artifact.evidenceDir, { launcher, signal });
}

async function runAgentStep(agent: AgentOrder, context: CheckoutContext, base: UntouchedBase | undefined) {
  const { result, workspace, services } = context;
  services.pause();
  const before = await surveyBefore(agent, context);
  await logGroup(`Agent: ${agent.role}`, () => callAgent(agent, context));
  if (result.ending === 'complete')
    await endOnFailure(context, () => refuseSubmoduleEdits(workspace, agent.role, before.inSubmodules));

  if (writesFiles(agent.role)) {
    await endOnFailure(context, () => print(context));
    await logGroup('Collecting the work', () => collect(agent, context, before, base));
  } else if (isJudge(agent.role) && result.ending === 'complete') {
    const files = (await tamperedFiles(workspace, before)).slice(0, 20);
    if (files.length === 0) return;
    result.answer = undefined;
    throw new Halt('malformed', `A judge must not change the work. This one changed ${files.join(', ')}.`);
  }
}

/** The files as the project's commands left them. */
async function surveyBefore(agent: AgentOrder, { order, workspace }: CheckoutContext) {
  if (order.checks.length === 0 && !order.capture) return asCheckedOut(workspace);
  await workspace.renewGit();
  if (writesFiles(agent.role)) return surveyAll(workspace, { deliverables: deliverablesOf(agent), forced: [] });
  return isJudge(agent.role) ? surveyTracked(workspace) : asCheckedOut(workspace);
}

async function callAgent(agent: AgentOrder, context: CheckoutContext) {
  const { order, result, dirs, artifact, meter, launcher, services } = context;
  const images = await gatherImages(agent, context);
  const brief = completeBrief(agent.brief, result.checks, await artifact.scrubber.value(result.pages));
  const folder = join(dirs.root, 'engine');
  await mkdir(folder);

  await haltIfDiskFull(dirs.root);
  const deadline = agentDeadline(context);
  deadline.enforce();
  log(`Starting the ${agent.role}.`);
  const { issue, commandMinutes } = order;
  const { runContext } = dirs;
  const request = { issue, agent, brief, images, runContext, launcher, folder, deadline, commandMinutes };
  services.resume();
  const { transcript, ...outcome } = await meter(() => runAgent(request));
  services.pause();
  Object.assign(result, outcome);
  await artifact.addEvidence('transcript.log', transcript);
  // On a full disk, an agent's crash or silence is only the consequence.
  if (['malformed', 'timeout', 'lost'].includes(outcome.ending))
    await endOnFailure(context, () => haltIfDiskFull(dirs.root, NO_SPACE.exec(outcome.detail ?? '')?.[0]));
}

async function print(context: CheckoutContext) {
  const { order, result, launcher } = context;
  if (result.ending !== 'complete') return;
  const failures = await printPages(order.print, { launcher, signal: agentDeadline(context).signal });
  if (failures.length > 0) result.detail = failures.join('\n');
}

async function collect(agent: AgentOrder, context: CheckoutContext, before: Survey, base: UntouchedBase | undefined) {
  const { order, result, artifact, workspace } = context;
  const expected = { deliverables: deliverablesOf(agent), forced: (order.print ?? []).map(({ pdf }) => pdf) };
  const byAgent = await changesSince(workspace, agent.role, expected, before);
  const { changes, regenerated } = await finishWork(context, byAgent, expected, base);
  if (regenerated.length > 0) result.regenerated = regenerated;
  const work = await commitWork(workspace, changes);
  if (!work) return;
  result.secrets = await artifact.scrubber.secretsIn(work);
  if (result.secrets.length === 0) await work.bundle(artifact.bundleFile);
}

/** Turns a failure into the order's ending. One that nobody foresaw is the environment's. */
async function endOnFailure({ result, deadline }: OrderContext, step: () => Promise<void>) {
  try {
    await step();
  } catch (error) {
    const cause = String(error);
    const failure = NO_SPACE.test(cause) ? fullDisk(cause) : new Halt('lost', cause);
    const unforeseen = deadline.signal.aborted ? deadline.halt : failure;
    const { ending, message } = error instanceof Halt ? error : unforeseen;
    Object.assign(result, { ending, detail: message });
  }
}

const deliverablesOf = ({ contract }: AgentOrder) => (contract ? filesOf(contract) : []);
