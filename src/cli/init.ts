import { openClone, type Clone } from '../host/clone.ts';
import type { Detected } from '../host/init/detect/detect.ts';
import { install } from '../host/init/install.ts';
import type { Choices } from '../host/init/workflow.ts';
import { oneLine } from '../host/terminal.ts';
import { configuredCommands, enginesInUse, type Config } from '../schema/config.ts';
import { ENGINES } from '../schema/engine.ts';
import { isOnlyXcode, XCODE_UNSUPPORTED, xcodeProjects } from '../toolchains/xcode.ts';

const NO_COMMANDS = 'No project commands are set, so each plan proposes them.';

export async function init(choices: Choices): Promise<void> {
  const clone = await openClone(process.cwd());
  const { root, hasWorktree } = clone;
  if (!hasWorktree) throw new Error(`${root} has no files to commit. Run this in the working tree of a clone.`);
  const { written, config, detected, workflow } = await install(root, choices);

  const files = [...written].map(([path, what]) => `${what.padEnd(9)} ${path}`).join('\n');
  const machine = /macos/i.test(JSON.stringify([workflow.runsOn])) ? 'Mac' : 'machine';
  const next = [
    'Commit .github/ and push it to the default branch.',
    ...enginesInUse(config).map((id) => `Add your model key as the Actions secret ${ENGINES[id].secrets[0]}.`),
    `Next: run \`slipway runner\` on the ${machine} that will do the work. If you registered its runners yourself, add --action-only.`,
  ].join('\n');
  const commands = detected ? describeDetected(detected) : [describeConfigured(config)];
  console.log([files, ...commands, await warnOfXcode(clone), next].filter(Boolean).join('\n\n'));
}

async function warnOfXcode(clone: Clone): Promise<string> {
  const listing = await clone.git('-C', clone.root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const paths = listing.split('\0');
  const [project] = xcodeProjects(paths);
  if (!project) return '';
  const outlook = isOnlyXcode(paths)
    ? `Jobs will be held, unless you set commands for a part that builds without ${project}.`
    : `Jobs can work on the rest, but nothing will build or test ${project}.`;
  return list('Warning', [XCODE_UNSUPPORTED, outlook]);
}

const list = (title: string, lines: string[]) =>
  lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n') : '';

function describeDetected({ chosen, leftOut, network, advice }: Detected): string[] {
  const choices = chosen.map(({ kind, run, source }) => `${kind}: ${run}  (from ${source})`);
  const omissions = leftOut.map(({ run, source, why }) => `${run}  (in ${source}; it ${why})`);
  return [
    list('Chosen, but not tried', choices) || NO_COMMANDS,
    list('Left out', omissions),
    list('Allowed in sandbox.network', network),
    list('Note', advice),
  ];
}

function describeConfigured(config: Config): string {
  const commands = Object.entries(configuredCommands(config)).map(([kind, run]) => `${kind}: ${run}`);
  const checks = config.checks.map(({ run }) => `check: ${run}`);
  return list('Your configuration has', [...commands, ...checks]) || NO_COMMANDS;
}
