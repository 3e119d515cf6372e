import { checksWithServices } from '../pipeline/graph/checks.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { lostBefore, nextOrderId, type OrderRequest } from '../pipeline/orders/request.ts';
import { settingsOf } from '../pipeline/orders/settings.ts';
import { commandMinutes, settingsFor, type Config } from '../schema/config.ts';
import { keyOf } from '../schema/hash.ts';
import { ORDER_FORMAT, type AgentOrder, type Order } from '../schema/order.ts';
import { Role } from '../schema/role.ts';
import { answerSchema } from './answer-schema.ts';
import { briefFor } from './brief.ts';
import type { BriefInputs } from './inputs.ts';
import { machineWork } from './machine-work.ts';
import { describeTime, orderMinutes, silenceMinutes } from './order-time.ts';
import { paragraphs } from './prose.ts';
import { diffBase } from './workspace.ts';

/** For what `doctor` tries before the repository's commands. */
const PROBE_MINUTES = 30;

/** The whole of one Actions run: what to check out, run and photograph, and what the agent is told. */
export function composeOrder(job: Job, request: OrderRequest, allowanceUsd: number, inputs: BriefInputs): Order {
  const { ledger, config } = job;
  const { role, proof, from } = request;
  const { upstream } = inputs;
  const isDoctor = proof?.kind === 'doctor';
  const work = { ...machineWork(job, request, upstream), ...(isDoctor && { checks: configuredChecks(job) }) };
  return {
    format: ORDER_FORMAT,
    id: nextOrderId(ledger),
    issue: ledger.issue,
    resumes: lostBefore(ledger, request),
    timeoutMinutes: orderMinutes(
      work,
      commandMinutes(config),
      isDoctor ? PROBE_MINUTES : role && settingsFor(config, role).timeoutMinutes,
    ),
    commandMinutes: commandMinutes(config),
    sandbox: config.sandbox,
    doctor: isDoctor ? { engines: enginesOf(config), keyPath: inputs.keyPath } : undefined,
    commit: from.commit,
    upstream: ledger.start && upstream ? { branch: ledger.start.baseBranch, commit: upstream } : undefined,
    base: diffBase(request, upstream),
    ...work,
    agent: role && { ...assignment(job, request, role, inputs), allowanceUsd },
  };
}

function assignment(
  job: Job,
  request: OrderRequest,
  role: Role,
  inputs: BriefInputs,
): Omit<AgentOrder, 'allowanceUsd'> {
  const { ledger, config } = job;
  const { task, proof, attempt, reason } = request;
  const { engine, model, effort, timeoutMinutes } = settingsOf(job, request, role);
  const { brief, findings } = briefFor(job, request, role, inputs);
  return {
    role,
    engine,
    model,
    effort,
    price: model === undefined ? undefined : config.prices[model],
    instructions: inputs.prompt,
    brief: paragraphs(brief, describeTime(timeoutMinutes, commandMinutes(config))),
    findings,
    schema: answerSchema(role),
    silenceMinutes: silenceMinutes(commandMinutes(config)),
    timeoutMinutes,
    images: ledger.start?.images,
    sprint: task.contract?.sprint ?? null,
    attempt,
    reason,
    contract: task.contract ?? null,
    criteria: proof?.kind === 'judge' ? proof.criteria : [],
  };
}

/** A plan's commands are for code that the default branch does not have yet. */
const configuredChecks = (job: Job) => checksWithServices({ ...job, ledger: { ...job.ledger, plan: undefined } });

function enginesOf(config: Config) {
  const engines = Role.options.map((role) => settingsFor(config, role).engine);
  return [...new Map(engines.map((engine) => [keyOf(engine), engine])).values()];
}
