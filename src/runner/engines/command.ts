import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { z } from 'zod';
import { readJson } from '../json.ts';
import type { ProcessOutcome } from '../processes/launcher.ts';
import { Unequipped } from '../result/halt.ts';
import { findProgram, interruption, lastLines, limitsOf, type AgentRequest, type AgentResult } from './engine.ts';

const LastLine = z.object({ answer: z.unknown().optional(), costUsd: z.number().nonnegative().nullable().catch(null) });

/** Where a command's program is. One given by a relative path is in the workspace. */
export function locate(program: string, path: string | undefined) {
  if (!program.includes('/')) return findProgram(program, path);
  return !isAbsolute(program) || existsSync(program) ? program : undefined;
}

/** Any program as an agent: one JSON object in, and one on its last line out. */
export async function runCommand([name = '', ...args]: string[], request: AgentRequest): Promise<AgentResult> {
  const { agent, launcher, issue, brief, images } = request;
  const program = locate(name, launcher.sandbox.env.PATH);
  if (!program)
    throw new Unequipped(`The agent program ${name} is not on the runner. Install it, or correct \`engine.command\`.`);

  const { role, model, effort, schema, sprint, attempt, reason, contract, findings, criteria, allowanceUsd } = agent;
  const prompt = `${agent.instructions}\n\n${brief}`;
  const task = { role, prompt, schema, issue, sprint, attempt, reason, contract, findings, criteria, allowanceUsd };
  const outcome = await launcher.run({
    argv: [program, ...args],
    input: `${JSON.stringify({ ...task, model, effort, images: images.map(({ path }) => path) })}\n`,
    readable: ownFiles([program, ...args]),
    ...limitsOf(request),
  });

  const stdout = outcome.stdout.trimEnd();
  const last = readJson(LastLine, stdout.slice(stdout.lastIndexOf('\n') + 1));
  const ending = interruption(outcome, request) ?? endingOf(outcome, last?.answer);
  return { ...ending, costUsd: last?.costUsd ?? null, transcript: outcome.output };
}

function endingOf(outcome: ProcessOutcome, answer: unknown) {
  const malformed = (why: string) => ({ ending: 'malformed', detail: `${why}\n${lastLines(outcome)}`.trim() }) as const;
  if (outcome.code !== 0) return malformed(`The agent exited with code ${outcome.code}.`);
  if (answer === undefined) return malformed('The last line of output was not a JSON object with an "answer".');
  return { ending: 'complete', answer } as const;
}

/** The files that the command names, and their folders. The sandbox never opens a whole home folder for this. */
function ownFiles(argv: string[]) {
  const files = argv.filter((word) => isAbsolute(word) && existsSync(word) && statSync(word).isFile());
  return [...new Set(files.flatMap((file) => [file, realpathSync(file)]).flatMap((file) => [dirname(file), file]))];
}
