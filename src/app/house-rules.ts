import { posix } from 'node:path';
import { z } from 'zod';
import type { BriefInputs } from '../briefs/inputs.ts';
import type { Repository } from '../git/repository.ts';
import { overlaps } from '../guards/paths.ts';
import { blankCode } from '../guards/release/samples.ts';
import { contributionGuideOf, pullTemplateOf } from '../guards/style/guides.ts';
import { readYaml } from '../schema/parse/yaml.ts';

const KB = 1024;
/** Every order pays to read these. */
const MOST = {
  instructionBytes: 48 * KB,
  guideBytes: 12 * KB,
  totalBytes: 64 * KB,
  unquoted: 40,
  rules: 200,
  importDepth: 5,
};
const CUT_SHORT = '\n\n[Cut short here. The rest is in the file.]';

/** The first group is the folder that the file governs. */
const INSTRUCTIONS = /^(?:(.+?)\/)??(?:AGENTS\.md|(?:\.claude\/)?CLAUDE\.md|\.github\/copilot-instructions\.md)$/;
const RULE = /^(?:\.claude\/rules\/.+\.md|\.cursor\/rules\/.+\.mdc|\.github\/instructions\/.+\.instructions\.md)$/;
const IMPORT = /(?<!\S)@((?:\\ |\S)+?)[.,;:)]*(?!\S)/g;

const UNQUOTED_GLOBS = /^( *(?:\w+:|-) +)\[?((?:[^'"\n[]*, *)?\*.*?)\]? *$/gm;
const Globs = z.union([z.array(z.string()), z.string().transform((list) => list.split(/,(?![^{]*})/))]).nullish();
/** Claude Code, Cursor and Copilot each have a name for the files that a rule is about. */
const FrontMatter = z.object({ paths: Globs, globs: Globs, applyTo: Globs, alwaysApply: z.boolean().optional() });

/** The repository's rules for work on these paths, most binding first. Those that are not quoted are named. */
export async function readHouseRules(
  repository: Repository,
  commit: string,
  paths: string[],
): Promise<Pick<BriefInputs, 'conventions' | 'unquoted'>> {
  const tree = await repository.snapshot(commit);
  const files = [...tree.files.keys()].toSorted((a, b) => a.split('/').length - b.split('/').length);
  const concerns = (pattern: string) => paths.some((path) => overlaps(pattern, path));
  const conventions: BriefInputs['conventions'] = [];
  const unquoted = new Set<string>();
  const seen = new Set<string>();
  let room = MOST.totalBytes;

  async function read(path: string, most: number) {
    const bytes = await repository.read(commit, path, most);
    const text = new TextDecoder().decode(bytes?.subarray(0, most)).replaceAll('\r\n', '\n');
    return bytes && bytes.length > most ? text + CUT_SHORT : text;
  }

  async function quote(link: string, most: number, importDepth: number) {
    // One file is often a symlink to another.
    const path = await repository.follow(commit, link);
    if (seen.has(path) || !tree.files.has(path)) return;
    seen.add(path);
    if (room < KB) return void unquoted.add(path);
    const text = await read(path, Math.min(most, room));
    if (text.includes('\0')) return;
    conventions.push({ path, text });
    room -= Buffer.byteLength(text);
    if (importDepth === 0) return;
    for (const [, target = ''] of blankCode(text, ['code', 'inlineCode']).matchAll(IMPORT)) {
      await quote(posix.join(posix.dirname(path), target.replaceAll('\\ ', ' ')), most, importDepth - 1);
    }
  }

  const elsewhere: string[] = [];
  const consider = async (path: string, applies: boolean) =>
    applies ? quote(path, MOST.instructionBytes, MOST.importDepth) : elsewhere.push(path);
  for (const path of files) {
    const match = INSTRUCTIONS.exec(path);
    if (match) await consider(path, match[1] === undefined || concerns(match[1]));
  }
  for (const path of files.filter((file) => RULE.test(file)).slice(0, MOST.rules)) {
    await consider(path, scopeOf(path, await read(path, 4 * KB))?.some(concerns) ?? true);
  }
  for (const path of [contributionGuideOf(tree), pullTemplateOf(tree)]) if (path) await quote(path, MOST.guideBytes, 0);

  return {
    conventions,
    unquoted: [...unquoted, ...elsewhere.filter((path) => !seen.has(path))].slice(0, MOST.unquoted),
  };
}

/** The globs that a rule is limited to, if it is. */
function scopeOf(path: string, text: string): string[] | undefined {
  // Cursor writes `globs: *.ts` and `globs: [*.ts, *.js]`, which YAML would read as aliases.
  const head = /^---\n([^]*?)\n---/
    .exec(text)?.[1]
    ?.replace(UNQUOTED_GLOBS, (_, key: string, globs: string) => key + JSON.stringify(globs));
  const yaml = readYaml(path, Buffer.from(head ?? ''), 4 * KB);
  const { paths, globs, applyTo, alwaysApply } = (yaml.ok && FrontMatter.safeParse(yaml.value.data).data) || {};
  const scope = (paths ?? globs ?? applyTo)?.map((glob) => glob.trim()).filter(Boolean);
  if (alwaysApply) return undefined;
  // Cursor matches a bare name at any depth, and applies a rule with no globs only on request.
  return path.endsWith('.mdc') ? (scope ?? []).map((glob) => (glob.includes('/') ? glob : `**/${glob}`)) : scope;
}
