import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ENGINES, secretChoices, type EngineId, type EngineSecret } from '../../schema/engine.ts';
import { orNothing } from '../../schema/or-nothing.ts';
import type { AgentOrder } from '../../schema/order.ts';
import type { Result } from '../../schema/result.ts';
import type { Deadline } from '../processes/deadline.ts';
import type { Launcher, ProcessOutcome } from '../processes/launcher.ts';
import { Halt, Unequipped } from '../result/halt.ts';
import type { RunContext } from '../start/run-context.ts';
import type { gatherImages } from './images.ts';
import type { ProviderWaits } from './provider-waits.ts';

export const INSTALL = 'Run `slipway runner` on the runner.';

/** What an engine needs to run one agent. */
export interface AgentRequest {
  issue: number;
  agent: AgentOrder;
  /** The order's brief, with check results and page measurements. */
  brief: string;
  images: Awaited<ReturnType<typeof gatherImages>>;
  runContext: RunContext;
  launcher: Launcher;
  /** An empty folder for the engine's own files, hidden from commands. */
  folder: string;
  deadline: Deadline;
  /** How long one of the agent's commands may run. */
  commandMinutes?: number;
}

export type AgentResult = Pick<Result, 'ending' | 'detail' | 'costUsd' | 'answer' | 'resetsAt'> & {
  denials?: string[];
  transcript: string;
};

export const limitsOf = ({ agent, deadline }: AgentRequest) => ({
  signal: deadline.signal,
  silenceMs: agent.silenceMinutes * 60_000,
});

/** The ending of an agent that the launcher stopped, if it did. */
export function interruption({ stopped }: ProcessOutcome, { agent, deadline }: AgentRequest, waits?: ProviderWaits) {
  if (!stopped) return undefined;
  const { ending, message } =
    stopped === 'silent'
      ? new Halt('timeout', `The agent was silent for ${agent.silenceMinutes} minutes.`)
      : deadline.halt;
  if (ending === 'timeout' && stopped !== 'silent' && waits?.excusesTimeout)
    return { ending: 'outage', detail: `${message} Waiting for the model provider took some of them.` } as const;
  return { ending, detail: message };
}

export const lastLines = ({ output }: ProcessOutcome) => output.trim().split('\n').slice(-20).join('\n');

export function findProgram(name: string, path = '') {
  return path
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

const isProgram = (path: string) =>
  orNothing(() => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  });

/** The engine's program and credential. The order ends here if either is missing. */
export function requireEngine<Id extends EngineId>(id: Id, { launcher, runContext: { credentials } }: AgentRequest) {
  const program = findProgram(ENGINES[id].program, launcher.sandbox.env.PATH);
  if (!program) throw new Unequipped(`${ENGINES[id].program} is not on the runner's PATH. ${INSTALL}`);
  const secrets: readonly EngineSecret<Id>[] = ENGINES[id].secrets;
  for (const secret of secrets) {
    const value = credentials[secret];
    if (value) return { program, credential: { secret, value } };
  }
  throw new Halt('credential', `Add the Actions secret ${secretChoices(id)} to the repository.`);
}

export const didNotStart = (id: EngineId, outcome: ProcessOutcome) =>
  ({ ending: 'unequipped', detail: `${ENGINES[id].name} did not start. ${INSTALL}\n${lastLines(outcome)}` }) as const;
