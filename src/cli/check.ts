import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { stringify } from 'yaml';
import { contractProblems, criteriaOf, orderProblems, pageProblems } from '../guards/plan.ts';
import type { Contract } from '../schema/contract.ts';
import { LIMITS } from '../schema/limits.ts';
import { parseConfig } from '../schema/parse/config.ts';
import { DEFAULTABLE, parseContract, type LoadedContract } from '../schema/parse/contract.ts';
import { kindOf, type FileKind } from '../schema/parse/file-kind.ts';
import { parsePlanFile } from '../schema/parse/plan.ts';
import { parsePrd } from '../schema/parse/prd.ts';
import { refuse } from '../schema/parse/text.ts';
import { locate } from '../schema/parse/yaml.ts';
import { describeProblem, type Parsed, type Problem } from '../schema/problem.ts';

interface Source {
  file: string;
  bytes: Uint8Array;
}

/** In a folder, the files that are Slipway's: by name anywhere, or any YAML that proves to be a contract. */
const SUBFOLDERS = ['.', 'sprints', '.github'];
const OWN_NAME = /^((slipway|plan)\.ya?ml|prd\.md)$/i;

/** Validates a configuration, contract, plan or PRD, or a folder of them, and prints what it understood. */
export async function check(path: string): Promise<void> {
  const target = await stat(path).catch(() => undefined);
  if (!target) return complain([{ file: path, message: 'No such file or folder.' }]);
  const sources = target.isDirectory() ? await sourcesIn(path) : [await read(path)];
  if (sources.length === 0)
    return complain([{ file: path, message: 'No configuration, contract, plan or PRD is here.' }]);

  const { length: sprintFiles } = sources.filter(({ file, bytes }) => kindOf(file, bytes) === 'contract');
  if (sprintFiles > LIMITS.sprints)
    return complain([{ file: path, message: `There are ${sprintFiles} sprints; the limit is ${LIMITS.sprints}.` }]);

  const contracts = new Map<Contract, Source>();
  let allRead = true;
  for (const source of sources) {
    const result = understand(kindOf(source.file, source.bytes), source, contracts);
    if (result.ok) console.log(stripVTControlCharacters(`${source.file}: ${result.value}`));
    else complain(result.problems);
    allRead &&= result.ok;
  }

  const sprints = [...contracts.keys()];
  // One contract on its own may need sprints that lie in other files.
  const problems = [
    ...sprints.flatMap(contractProblems),
    ...(target.isDirectory() && allRead ? orderProblems(sprints) : []),
  ];
  for (const [contract, source] of contracts) {
    const own = problems.filter((problem) => problem.contract === contract);
    if (own.length > 0) complain(locate(source, own));
  }
}

function understand(kind: FileKind, source: Source, contracts: Map<Contract, Source>): Parsed<string> {
  const { file, bytes } = source;
  switch (kind) {
    case 'configuration':
      return summarise(
        parseConfig(file, bytes),
        (config) => `configuration, with defaults filled in:\n${stringify(config).trimEnd()}`,
      );
    case 'prd':
      return summarise(parsePrd(file, bytes), (prd) => `PRD, ${count(prd.trim().split(/\s+/), 'word')}`);
    case 'plan': {
      const plan = parsePlanFile(file, bytes);
      const [fault] = plan.ok ? pageProblems(plan.value.pages) : [];
      if (fault) return { ok: false, problems: locate(source, [{ field: ['pages'], message: fault }]) };
      return summarise(plan, (value) => `plan:\n${stringify(value).trimEnd()}`);
    }
    case 'contract': {
      const previous = [...contracts.keys()].at(-1)?.sprint;
      const loaded = parseContract(file, bytes, { verify: "the project's test command", previous });
      if (loaded.ok) contracts.set(loaded.value.contract, source);
      return summarise(loaded, describeContract);
    }
    case 'record':
      return refuse(file, 'This is an evaluation or a handoff, which Slipway writes and never reads.', 1);
  }
}

function describeContract({ contract, defaulted }: LoadedContract): string {
  const { sprint, title, deliverables } = contract;
  const size = `${count(deliverables, 'deliverable')}, ${count(criteriaOf(contract), 'criterion', 'criteria')}`;
  const settings = DEFAULTABLE.map((key) => {
    const value = [contract[key]].flat().join(', ') || 'nothing';
    return `  ${key}: ${value}${defaulted.includes(key) ? ' (defaulted)' : ''}`;
  });
  return [`sprint ${sprint}, "${title}": ${size}`, ...settings].join('\n');
}

async function sourcesIn(folder: string): Promise<Source[]> {
  const sources: Source[] = [];
  for (const subfolder of SUBFOLDERS.map((name) => join(folder, name))) {
    const entries = await readdir(subfolder, { withFileTypes: true }).catch(() => []);
    const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
    for (const name of names.sort(new Intl.Collator('en', { numeric: true }).compare)) {
      if (!OWN_NAME.test(name) && !/\.ya?ml$/i.test(name)) continue;
      const source = await read(join(subfolder, name));
      if (OWN_NAME.test(name) || kindOf(source.file, source.bytes) === 'contract') sources.push(source);
    }
  }
  return sources;
}

/** Reads just far enough to see that a file is past every limit. */
const read = async (file: string): Promise<Source> => ({
  file,
  bytes: await buffer(createReadStream(file, { end: Math.max(LIMITS.contractBytes, LIMITS.prdBytes) })),
});

function complain(problems: Problem[]): void {
  for (const problem of problems) {
    console.error(stripVTControlCharacters(describeProblem(problem)));
    process.exitCode = 1;
  }
}

const summarise = <T>(parsed: Parsed<T>, describe: (value: T) => string): Parsed<string> =>
  parsed.ok ? { ok: true, value: describe(parsed.value) } : parsed;

const count = ({ length }: unknown[], one: string, many = `${one}s`) => `${length} ${length === 1 ? one : many}`;
