import { configuredCommands, type Commands } from '../../schema/config.ts';
import type { Contract } from '../../schema/contract.ts';
import { keyOf } from '../../schema/hash.ts';
import type { Check } from '../../schema/order.ts';
import type { Work } from '../../schema/work.ts';
import type { Job } from '../ledger/job.ts';
import { amends, comesAfter } from './contracts.ts';
import type { ChecksProof, Task } from './task.ts';

export const commandsOf = ({ ledger, config }: Job): Commands => ({
  ...ledger.plan?.commands,
  ...configuredCommands(config),
});

export function projectChecks(job: Job): Check[] {
  const commands = commandsOf(job);
  return [
    ...(['setup', 'build', 'lint', 'test'] as const).flatMap((kind) => {
      const run = commands[kind];
      return run ? [{ kind, name: kind, run }] : [];
    }),
    ...job.config.checks.map(({ name, run }) => ({ kind: 'check' as const, name, run })),
  ];
}

/** The project's commands, with its services started once set-up has run. */
export function checksWithServices(job: Job): Check[] {
  const checks = projectChecks(job);
  const services = job.config.services.map((service) => ({ kind: 'service' as const, ...service }));
  return checks.toSpliced(checks[0]?.kind === 'setup' ? 1 : 0, 0, ...services);
}

/** Everything that must pass on `code`: the project's commands, and `verify` of the sprints in it. */
export function checksOn(job: Job, code: string, landed: number[], arriving: Contract[] = []): ChecksProof {
  const contracts = [...job.ledger.delivered.filter(({ sprint }) => landed.includes(sprint)), ...arriving]
    .filter((contract, index, all) => !all.slice(index + 1).some((later) => amends(later, contract)))
    .toSorted((a, b) => a.sprint - b.sprint);

  const checks = checksWithServices(job);
  for (const contract of contracts) {
    const retired = contracts.flatMap((other) =>
      other.retires && comesAfter(other, contract, contracts) ? other.retires : [],
    );
    for (const run of contract.verify) {
      if (retired.includes(run) || retired.includes(contract.sprint)) continue;
      if (!checks.some((check) => check.run === run)) checks.push({ kind: 'verify', name: verifyName(contract), run });
    }
  }
  return {
    kind: 'checks',
    name: 'checks',
    key: keyOf(
      'checks',
      code,
      checks.map(({ run }) => run),
    ),
    checks,
  };
}

export const verifyName = ({ sprint }: Contract) => `sprint ${sprint} verify`;

/** Whether as many tests must pass on this work as on its base. */
export const mustKeepTests = ({ delivers, contract }: Task, { merges }: Work) =>
  delivers === 'code' && !contract?.changesTests?.length && !merges;

/** Under which key the number of passing tests on `code` is kept. */
export const testCountKey = (code: string, checks: Check[]) =>
  keyOf('tests', code, checks.find(({ kind }) => kind === 'test')?.run);
