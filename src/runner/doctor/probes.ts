import type { Sandbox } from '../../schema/config.ts';
import { quote } from '../../schema/shell.ts';
import { fromToolchains } from '../../toolchains/toolchains.ts';
import type { Launcher } from '../processes/launcher.ts';
import { askTool } from '../processes/tool.ts';

/** A piece of ordinary work that a sandbox might refuse. */
export interface Probe {
  name: string;
  script: string;
  fix: string;
  /** Set if Claude Code has no setting that would allow it: what a failure there means. */
  withoutItInClaude?: string;
}

export const TRIALS = fromToolchains(({ sandbox }) => sandbox?.trials);

const REFUSED = 'Upgrade Slipway, and report this output if it still fails. A Linux runner may serve meanwhile.';

const WATCHER = `const fs = require('fs');
fs.watch('.', () => process.exit(0));
setInterval(() => fs.writeFileSync('watched', 'x'), 100);
setTimeout(() => { throw new Error('No change was reported.'); }, 20000);`;

const LISTENER = `const net = require('net');
net.createServer(() => process.exit(0)).listen(process.env.PORT, '127.0.0.1', () => net.connect(process.env.PORT, '127.0.0.1'));`;

const node = (program: string) => `${quote(process.execPath)} -e ${quote(program)}`;

const EVERYDAY: Probe[] = [
  { name: 'Temporary files', script: 'folder=$(mktemp -d)\necho x > "$folder/file"\nrm -r "$folder"', fix: REFUSED },
  { name: 'Process substitution', script: 'diff <(echo x) <(echo x)', fix: REFUSED },
  { name: 'Own port', script: node(LISTENER), fix: REFUSED },
  { name: 'File watcher', script: node(WATCHER), fix: REFUSED },
  {
    name: 'Terminal',
    script: `script -q ${process.platform === 'linux' ? '-c tty /dev/null' : '/dev/null tty'} </dev/null | grep /dev/`,
    fix: `It takes the program \`script\`. If the runner has that: ${REFUSED}`,
    withoutItInClaude:
      'Claude agents cannot run tests that need a terminal here, though checks can. A Linux runner can do both.',
  },
];

/** Claude Code's sandbox on macOS keeps commands from writing these anywhere in the workspace, and some packages hold them. */
export const EDITOR_FOLDERS: Probe = {
  name: "Editors' folders",
  script: 'for name in .vscode .idea; do\nmkdir -p "nested/package/$name"\necho x > "nested/package/$name/file"\ndone',
  fix: REFUSED,
  withoutItInClaude:
    'Claude agents cannot install a package that holds a `.vscode` or `.idea` folder here, though set-up can. Add such a package yourself, or use a Linux runner.',
};

/** Everyday work, and a trial of each tool that the runner has and whose registry is allowed. */
export async function probesFor({ network }: Sandbox, { sandbox, paths }: Launcher): Promise<Probe[]> {
  const options = { cwd: paths.workspace, env: { ...sandbox.env, HOME: paths.home } };
  const probes = [...EVERYDAY];
  for (const { name, installed, hosts = [], script } of TRIALS) {
    const [program, ...args] = installed;
    const isAllowed = hosts.every((host) => network.includes(host));
    if (!isAllowed || (await askTool(program, args, options)) === undefined) continue;
    const fix = `Try ${program} as the runner's account. If it works there, add any host that was refused to \`sandbox.network\`.`;
    const fresh = 'trial="$TMPDIR/trial-$RANDOM$RANDOM"\nmkdir "$trial"\ncd "$trial"';
    probes.push({ name, script: `${fresh}\n${script}`, fix });
  }
  return probes;
}
