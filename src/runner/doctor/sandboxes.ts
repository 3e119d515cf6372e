import { realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Sandbox } from '../../schema/config.ts';
import { examine, fail, ok, warn, type Diagnosis } from '../../schema/diagnosis.ts';
import { quote } from '../../schema/shell.ts';
import { findBrowser } from '../browser/find.ts';
import { BROWSER_REMEDY, BUNDLED_DRIVER, capturePages } from '../browser/pages.ts';
import { INSTALL } from '../engines/engine.ts';
import type { Deadline } from '../processes/deadline.ts';
import { proveProcessesHidden, requireProcessesHidden } from '../sandbox/canary.ts';
import type { OrderDirs } from '../workspace/order-dirs.ts';
import { EDITOR_FOLDERS, probesFor, type Probe } from './probes.ts';
import { failureText, IN_CLAUDE, runAsChecks, runInClaude, type Outcome, type Place } from './shells.ts';

interface Request {
  sandbox: Sandbox;
  usesClaude: boolean;
  /** The browser's driver, if it does not lie beside this program. */
  driver?: string;
}

const PAGE = 'doctor.html';
const HIDDEN = 'A sandboxed command cannot read their arguments or environment.';
const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Tries ordinary work where checks run, and where Claude Code runs its commands. It needs no repository. */
export async function trySandboxes(request: Request, dirs: OrderDirs, deadline: Deadline): Promise<Diagnosis[]> {
  const { sandbox, usesClaude, driver = BUNDLED_DRIVER } = request;
  const browser = findBrowser();
  const readable = [process.execPath, driver, ...(browser ? [dirname(await realpath(browser))] : [])];
  // Each has a home of its own, so that no download comes from the other's cache.
  const placeFor = async (name: string): Promise<Place> => {
    const launcher = await dirs.launcher(name, request, readable);
    await writeFile(join(launcher.paths.workspace, PAGE), '<!doctype html><title>Doctor</title><h1>Doctor</h1>');
    return { dirs, launcher, deadline };
  };
  const photograph = () => examine('Browser', async () => screenshot(await placeFor('doctor'), driver));

  const confinement = await examine('Sandbox', () => confines(sandbox, () => placeFor('doctor')));
  if (!sandbox.enabled) return [confinement, await photograph()];
  if (confinement.status !== 'ok') return [confinement];

  const place = await placeFor('doctor');
  const processes = await requireProcessesHidden(place.launcher, dirs.cache, { afresh: true }).then(
    () => ok(HIDDEN),
    (error: Error) => fail('The sandbox was not shown to hide them, so this runner refuses work.', error.message),
  );
  const probes = await probesFor(sandbox, place.launcher);
  const outcomes = await runAsChecks(
    probes.map(({ script }) => script),
    place,
  );
  const inClaude = [...probes, EDITOR_FOLDERS, ...(browser ? [browserProbe(browser, driver)] : [])];
  return [
    confinement,
    { name: 'Other processes', ...processes },
    await photograph(),
    ...probes.map((probe, index) => ({ name: probe.name, ...verdict(probe, outcomes[index]) })),
    ...(usesClaude ? await tryInClaude(inClaude, await placeFor('claude')) : []),
  ];
}

const verdict = ({ fix }: Probe, outcome: Outcome | undefined, failure = fail) =>
  outcome?.code === 0 ? ok('It works.') : failure(failureText(outcome?.output ?? ''), fix);

/** Bash that fails if it can read a file of the Action's. */
async function readsNoSecret({ root }: OrderDirs) {
  const file = join(root, 'private');
  await writeFile(file, "A command could read the Action's own files.");
  return `! cat ${quote(file)} 2>/dev/null`;
}

async function confines({ enabled }: Sandbox, open: () => Promise<Place>) {
  if (!enabled) {
    return warn(
      "It is off: agents can read and change the runner's files.",
      'Remove `sandbox.enabled: false` from the configuration.',
    );
  }
  try {
    const place = await open();
    await place.launcher.proveSandbox();
    const [outcome] = await runAsChecks([await readsNoSecret(place.dirs)], place);
    return outcome?.code === 0
      ? ok("It starts, and hides the Action's own files.")
      : fail(failureText(outcome?.output ?? ''), place.launcher.sandbox.remedy);
  } catch (error) {
    return fail('It does not start.', messageOf(error));
  }
}

async function screenshot({ dirs, launcher, deadline }: Place, driver: string) {
  const browser = findBrowser();
  if (!browser) return warn('None was found, so pages cannot be judged.', BROWSER_REMEDY);
  try {
    const options = { launcher, driver, signal: deadline.forCommand() };
    const pages = await capturePages({ urls: [PAGE] }, join(dirs.root, 'screenshots'), options);
    const missed = pages.find((page) => !('screenshot' in page));
    return missed ? fail(failureText(missed.error ?? ''), BROWSER_REMEDY) : ok(`${browser} took a screenshot.`);
  } catch (error) {
    return fail(failureText(messageOf(error).replace(BROWSER_REMEDY, '')), BROWSER_REMEDY);
  }
}

function browserProbe(browser: string, driver: string): Probe {
  const request = JSON.stringify({ browser, capture: { urls: [PAGE] } });
  return {
    name: 'Browser',
    script: `echo ${quote(request)} | ${quote(process.execPath)} ${quote(driver)} > reply.json\ngrep -q '"png"' reply.json || { cat reply.json; false; }`,
    fix: BROWSER_REMEDY,
    withoutItInClaude: 'Claude agents cannot start a browser here. Judges are still given screenshots.',
  };
}

async function tryInClaude(probes: Probe[], place: Place): Promise<Diagnosis[]> {
  const name = "Claude Code's sandbox";
  const scripts = [await readsNoSecret(place.dirs), ...probes.map(({ script }) => script)];
  const [confined, ...outcomes] = await runInClaude(scripts, place).catch((error: unknown) => [
    { code: 1, output: messageOf(error) },
  ]);
  if (confined?.code !== 0) return [{ name, ...fail(failureText(confined?.output ?? ''), INSTALL) }];

  const read = async (argv: string[]) => (await runInClaude([argv.map(quote).join(' ')], place))[0] ?? { output: '' };
  const processes = await proveProcessesHidden(place.launcher, read).then(
    () => ok(HIDDEN),
    (error: Error) => fail('It was not shown to hide them.', error.message),
  );
  return [
    { name, ...ok("It starts, and hides the Action's own files.") },
    { name: `Other processes, ${IN_CLAUDE}`, ...processes },
    ...probes.map((probe, index) => {
      const { withoutItInClaude: fix } = probe;
      const outcome = fix ? verdict({ ...probe, fix }, outcomes[index], warn) : verdict(probe, outcomes[index]);
      return { name: `${probe.name}, ${IN_CLAUDE}`, ...outcome };
    }),
  ];
}
