import type { NewFact } from '../../schema/fact.ts';
import { REQUIRED_CHECK } from '../../schema/names.ts';
import type { Refusal } from '../../schema/notice.ts';
import type { Job } from '../ledger/job.ts';
import { isOpen, type Ledger } from '../ledger/ledger.ts';
import { holdsFor, lift } from '../ledger/waits.ts';

/** A check or status on the head that is not Slipway's. */
export interface OtherCheck {
  name: string;
  /** Tells apart checks of one name: the workflow or App behind it, or that it is a status. */
  reporter: string;
  state: 'pending' | 'passed' | 'failed';
}

/** How the title of a failed check's finding begins. The rest is its name. */
export const CI_FAILS = 'CI fails: ';

/** Whoever reports under such a name, setting it aside would read as setting Slipway's verdict aside. */
const isOwnName = (name: string) => name.split('/')[0]?.trim().toLowerCase() === REQUIRED_CHECK.toLowerCase();

/** Only `*` is special, and it crosses `/`: names such as `ci/test (node [22])` are not paths. */
const toRegExp = (glob: string) =>
  new RegExp(`^${glob.replace(/\*+|\W/g, (sign) => (sign.startsWith('*') ? '.*' : `\\${sign}`))}$`, 's');

const isIgnored = ({ config }: Job, name: string) =>
  !isOwnName(name) && config.ship.ignoreChecks.some((glob) => toRegExp(glob).test(name));

/** Why a check that has not passed does not count, if it does not. */
export function setAside(job: Job, { name, reporter, state }: OtherCheck): { name: string; by?: string } | undefined {
  const { waivers, head } = job.ledger;
  if (state === 'passed') return undefined;
  const waiver = waivers.findLast(
    ({ check, reporters, code }) => check === name && reporters.includes(reporter) && code === head.code,
  );
  if (waiver) return { name, by: waiver.by };
  return isIgnored(job, name) ? { name } : undefined;
}

/** `checks` are those that the approver could have seen. */
export function waive({ ledger }: Job, by: string, typed: string, checks: OtherCheck[]): NewFact[] | Refusal {
  if (isOwnName(typed)) return 'own-check';
  const named = checks.filter(({ name, state }) => name === typed && state !== 'passed');
  if (named.length === 0) {
    const listed = checks.map(({ name, state }) => ({ name, state }));
    return [{ type: 'noted', notice: { about: 'nothing-to-waive', typed, checks: listed } }];
  }
  const reporters = named.map(({ reporter }) => reporter);
  const findings = openFailures(ledger).flatMap(({ id, check }) => (check === typed ? id : []));
  return [
    ...lift(holdsFor(ledger, 'ci')),
    { type: 'waived', by, check: typed, reporters, code: ledger.head.code, findings },
  ];
}

/** Closes the findings of checks that `ship.ignoreChecks` has named since they failed. */
export const closeIgnored = (job: Job): NewFact[] =>
  openFailures(job.ledger)
    .filter(({ check }) => isIgnored(job, check))
    .map(({ id, check }) => ({ type: 'waived', check, reporters: [], code: job.ledger.head.code, findings: [id] }));

const openFailures = ({ findings }: Ledger) =>
  [...findings.values()]
    .filter((finding) => finding.source === 'ci' && isOpen(finding))
    .map(({ id, title }) => ({ id, check: title.slice(CI_FAILS.length) }));
