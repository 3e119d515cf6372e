import { execa } from 'execa';
import { commandLine } from '../schema/shell.ts';

/** One change to a host, as a command that `--dry-run` can show. */
export interface Step {
  title: string;
  run: string[];
  /** Standard input: a file's text, or something secret or costly, fetched only if the step runs. */
  input?: string | { name: string; fetch(): Promise<string | Uint8Array> };
  /** Succeeds when there is nothing to do. */
  unless?: string[];
  /** What to do if the step fails. */
  fix?: string;
}

export function describeSteps(steps: Step[]): string {
  const describe = ({ title, run, input, unless }: Step) => {
    const guard = unless ? `${commandLine(unless)} ||\n  ` : '';
    const feed = typeof input === 'string' ? ` <<'END'\n${input}END` : input ? ` # reads ${input.name}` : '';
    return `# ${title}\n${guard}${commandLine(run)}${feed}\n`;
  };
  return steps.map(describe).join('\n');
}

export async function performSteps(steps: Step[]): Promise<void> {
  for (const { title, run, input, unless, fix } of steps) {
    const done = unless && !(await start(unless)).failed;
    console.log(done ? `${title}: already done` : title);
    if (done) continue;

    const { failed, all, shortMessage } = await start(run, typeof input === 'object' ? await input.fetch() : input);
    if (!failed) continue;
    throw new Error(`${shortMessage}\n${all}\n${fix ?? 'Put that right.'} Then run the same command again.`);
  }
}

// From the root folder, because another account may not be allowed into the current one.
const start = ([program = '', ...args]: string[], input: string | Uint8Array = '') =>
  execa(program, args, { cwd: '/', input, all: true, reject: false });
