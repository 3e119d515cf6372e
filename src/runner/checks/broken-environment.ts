import { posix } from 'node:path';
import { mentions, MODULE_PART } from '../../guards/missing.ts';
import { coveredBy, holdsCode, isManifestOrLockfile, isTest } from '../../guards/paths.ts';
import { failingLines } from '../../schema/failing-lines.ts';
import type { Untouched } from '../../schema/order.ts';
import type { CheckResult, Obstacle } from '../../schema/result.ts';
import { Halt } from '../result/halt.ts';

const QUOTED_COMMANDS = 3;

type Obstructed = CheckResult & { obstacle: Obstacle };

/** Ends the order if one of these results, from the untouched base, shows something that no builder is going to mend. */
export function haltIfBroken(untouched: Untouched, { checks, files }: { checks: CheckResult[]; files: string[] }) {
  const broken = checks
    .filter((result): result is Obstructed => result.obstacle !== undefined)
    .filter((result) => untouched.checks.some(({ run }) => run === result.run))
    .filter((result) => !isExpected(result, untouched, files))
    // A service is the cause, where it fails along with the set-up that needs it.
    .toSorted((a, b) => Number(b.kind === 'service') - Number(a.kind === 'service'));
  if (broken.length === 0) return;
  const described = broken.slice(0, QUOTED_COMMANDS).map(describe);
  throw new Halt('environment', described.join('\n\n'));
}

/** Whether the command may yet work once the job has made what it needs. */
function isExpected({ kind, run, obstacle }: Obstructed, { checks, promised }: Untouched, files: string[]) {
  const isNewProduct = !holdsCode(files);
  const isAbsentService = kind === 'service' && (obstacle.kind === 'time' || obstacle.kind === 'program');
  if (isNewProduct) return obstacle.kind !== 'space' && !isAbsentService;
  if (!['script', 'module', 'file', 'program'].includes(obstacle.kind)) return false;

  const name = obstacle.what;
  // No sprint can put a program on PATH, unless the command itself adds to it.
  const programs = run.split(/[;&|\n]+/).map((command) => command.trim().split(' ')[0]);
  if (obstacle.kind === 'program' && programs.includes(name) && !/\bPATH=|\/activate\b/.test(run)) return false;
  const isMentioned = mentions(promised.text, name, MODULE_PART);
  if (!promised.files) {
    // The plan may deliver a script, or propose the set-up that installs a package's tools.
    const mayBeInstalled = !checks.some((check) => check.kind === 'setup') && !mentions(run, name, MODULE_PART);
    return obstacle.kind !== 'program' || isMentioned || mayBeInstalled;
  }
  const changesManifest = promised.files.some((file) => isManifestOrLockfile(file) || /(^|\/)makefile$/i.test(file));
  return (
    (kind === 'test' && !files.some(isTest) && obstacle.kind !== 'program') ||
    (changesManifest && (obstacle.kind === 'script' || isMentioned)) ||
    (obstacle.kind === 'file' && coveredBy(promised.files)(posix.normalize(name))) ||
    (['module', 'file'].includes(obstacle.kind) && promised.files.some((file) => mentions(file, name, MODULE_PART)))
  );
}

function describe(result: Obstructed) {
  const { kind, name, run, output, obstacle } = result;
  const setting =
    { service: `"${name}" in \`services\``, check: `"${name}" in \`checks\`` }[kind as string] ??
    `\`commands.${kind}\``;
  const [cause, remedy] = wordsFor(result);
  // A service's last words say why it stopped.
  const quoted =
    kind === 'service' || obstacle.kind === 'time' ? output.slice(-900) : failingLines(output).slice(0, 900);
  return `${setting} ${cause}\n${remedy}\n\n$ ${run.slice(0, 300)}\n${quoted.trim()}`;
}

function wordsFor({ kind, obstacle: { kind: obstacle, what } }: Obstructed): [string, string] {
  switch (obstacle) {
    case 'script':
    case 'file':
      return [`cannot start: the ${obstacle} ${what} is missing, and no sprint delivers it.`, 'Correct that setting.'];
    case 'module':
    case 'program':
      return [
        `cannot start: the ${obstacle} ${what} is missing or cannot be run.`,
        'Correct that setting, or install it on the runner or in `commands.setup`.',
      ];
    case 'exit':
      return ['exited.', 'Correct its `run`.'];
    case 'time':
      return kind === 'service'
        ? ['never became ready.', 'Correct its `run` or `ready`.']
        : [`timed out. ${what}`.trim(), 'Correct that setting or, if it is only slow, raise `commands.timeout`.'];
    case 'space':
      return [`ran out of disk space: ${what}`, 'Free some on the runner.'];
    case 'port':
      return [`found its port in use: ${what}`, 'Stop the program that has it, or set `runner.slots: 1`.'];
    case 'sandbox':
      return [
        `uses something that the Mac's sandbox refuses: ${what}`,
        'Xcode and the Simulator are not supported. If the program is another, such as uv, update it.',
      ];
    case 'refused':
      return [`was refused a connection to ${what}.`, 'Add it to `sandbox.network`.'];
    case 'network':
      return [
        `could not connect: ${what}`,
        'List the host in `sandbox.network`, or start the server under `services`.',
      ];
  }
}
