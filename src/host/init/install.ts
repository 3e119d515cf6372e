import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Document, parse, parseDocument } from 'yaml';
import { enginesInUse } from '../../schema/config.ts';
import { ENGINE_IDS } from '../../schema/engine.ts';
import { Installed, WORKFLOW_PATH } from '../../schema/installed.ts';
import { CONFIG_PATHS } from '../../schema/names.ts';
import { packagePath } from '../../schema/package.ts';
import { parseConfig } from '../../schema/parse/config.ts';
import { parseWorkflow } from '../../schema/parse/workflow.ts';
import { describeProblem, type Parsed } from '../../schema/problem.ts';
import { composeConfig } from './config.ts';
import { detect } from './detect/detect.ts';
import { readEarlierRecord, removeLeftovers } from './leftovers.ts';
import { updateWorkflow, type Choices } from './workflow.ts';
import { Worktree } from './worktree.ts';
import { printYaml } from './yaml-style.ts';

const FORM_PATH = '.github/ISSUE_TEMPLATE/concept.yml';

const template = (name: string) => readFile(packagePath('templates', name), 'utf8');

/** Writes Slipway's files into a working tree, or upgrades them. If one cannot be read, it changes nothing. */
export async function install(root: string, choices: Choices) {
  const tree = new Worktree(root);
  const earlier = readEarlierRecord(tree);
  const isKept = (path: string) => tree.has(path) && tree.text(path) !== earlier?.pristine[path];
  const files = new Map<string, string>();
  const print = async (path: string, document: Document) => files.set(path, await printYaml(tree, path, document));
  const bytesOf = (path: string) => Buffer.from(files.get(path) ?? tree.bytes(path));

  const configPath = CONFIG_PATHS.find(tree.has) ?? CONFIG_PATHS[0];
  const detected = tree.has(configPath) ? undefined : detect(tree);
  if (detected) await print(configPath, composeConfig(await template('config.yml'), detected));
  const config = valid(parseConfig(configPath, bytesOf(configPath)));

  const fresh = await template('workflow.yml');
  const kept = isKept(WORKFLOW_PATH);
  const installed = readWorkflow(kept ? tree.bytes(WORKFLOW_PATH) : Buffer.from(fresh));
  const text = kept ? tree.text(WORKFLOW_PATH) : fresh;
  const workflow = parseDocument(text);
  const passed = { engines: kept ? enginesInUse(config) : ENGINE_IDS, secrets: config.sandbox.env };
  updateWorkflow(workflow, installed, fresh, { ...(kept ? {} : earlier), ...choices, ...passed });
  if (!kept || !isDeepStrictEqual(workflow.toJS(), parse(text))) await print(WORKFLOW_PATH, workflow);

  if (!isKept(FORM_PATH)) await print(FORM_PATH, parseDocument(await template('concept.yml')));

  for (const path of [configPath, WORKFLOW_PATH, FORM_PATH]) await tree.write(path, bytesOf(path).toString());
  await removeLeftovers(tree, configPath);
  return { written: tree.written, config, detected, workflow: readWorkflow(bytesOf(WORKFLOW_PATH)) };
}

const readWorkflow = (bytes: Uint8Array) =>
  valid(parseWorkflow(WORKFLOW_PATH, bytes, Installed), 'Fix that, or delete the file');

function valid<T>(parsed: Parsed<T>, fix = 'Fix that'): T {
  if (parsed.ok) return parsed.value;
  throw new Error(`${parsed.problems.map(describeProblem).join('\n')}\n${fix}, then run this again.`);
}
