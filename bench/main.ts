import { cpus, totalmem, type } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { markdown } from './figures.ts';
import { commands } from './measures/commands.ts';
import { dependencies } from './measures/dependencies.ts';
import { fleet } from './measures/fleet.ts';
import { polling } from './measures/polling.ts';
import { prompts } from './measures/prompts.ts';
import { reference } from './measures/reference.ts';
import { scaling } from './measures/scaling.ts';
import { startup } from './measures/startup.ts';

const MEASURES = { reference, startup, prompts, polling, fleet, commands, dependencies, scaling };

function positive(text) {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

const program = new Command('npm run bench --')
  .description('Measure what Slipway adds around its agents. docs/performance.md has the method.')
  .addArgument(new Argument('[measures...]', 'by default, all').choices(Object.keys(MEASURES)))
  .option('--unit <seconds>', "the unit of the reference job's sleeps", positive, 10)
  .option('--size <factor>', 'scale inputs and waits', positive, 1)
  .option('--json', 'print JSON, with the samples behind each figure')
  .parse();
const { unit, size, json } = program.opts();
const settings = { unitMs: unit * 1000, sized: (count) => Math.ceil(count * size) };

const figures = [];
for (const measure of program.args.length > 0 ? program.args : Object.keys(MEASURES)) {
  const startedAt = Date.now();
  try {
    figures.push(...(await MEASURES[measure](settings)).map((figure) => ({ measure, ...figure })));
    console.error(`${measure} took ${Math.round((Date.now() - startedAt) / 1000)} s`);
  } catch (error) {
    console.error(`${measure} failed:`, error);
    process.exitCode = 1;
  }
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
const machine = `${type()}, ${cpus().length} × ${cpus()[0].model}, ${memory}, Node ${process.versions.node}`;
const heading = `${machine}. Unit ${unit} s, size ${size}. Agents were scripted.`;
console.log(json ? JSON.stringify({ machine, unit, size, figures }, null, 2) : `${heading}\n\n${markdown(figures)}`);
