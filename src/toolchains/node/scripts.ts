import { splitCommands } from '../common/effects.ts';
import type { Package } from './packages.ts';

/** Programs that only run the command after them. */
const WRAPPER =
  /^(?:nyc|c8|cross-env)\s(?:.*?\s)?(?=(?:npm|pnpm|yarn|bun)\s)|^(?:npx|bunx|(?:npm|pnpm|yarn) exec(?: --)?) (?!-)/;
/** `bun test` and `bun build` are bun's own, whatever the scripts are called. */
const CALL =
  /^(?:(?:npm|pnpm|yarn|bun) (?:run(?:-script)? (?:-s |--silent )?)?(?<!bun (?=(?:test|build)(?:\s|$)))|node --run )([\w:.-]+)(?: --(?=\s))?(.*)$/;
const SEVERAL = /^(?:run-s|run-p|npm-run-all2?)\s(.*)/;
const IN_MEMBERS =
  /^(?:turbo|nx|lerna)\s|^(?:npm|pnpm|yarn|bun)\s(?:.*\s)?(?:-r|--recursive|--filter|-ws|--workspaces|workspaces?)(?![\w-])/;

const words = (text: string) => text.replaceAll(/["']/g, '').split(/\s+/);

/** What a command runs, one level down, if it calls scripts of the root or of the workspace's members. */
export const scriptExpander = (tool: string, root: Package, members: Package[]) => (command: string) => {
  const bare = command.replace(WRAPPER, '');
  if (bare !== command) return [bare];

  if (IN_MEMBERS.test(command)) {
    const named = words(command);
    const some = named.includes('workspace') ? members.filter(({ name }) => name && named.includes(name)) : members;
    const parts = some.flatMap((member) => named.flatMap((word) => inMember(member, word)));
    return parts.length > 0 ? parts : undefined;
  }
  return callsOf(command, root, tool);
};

/** Flattened, and marked so that it is not taken for the same words at the root. */
function inMember(member: Package, script: string): string[] {
  const flatten = (command: string, seen: string[]): string[] =>
    (seen.includes(command) ? undefined : callsOf(command, member, 'npm'))?.flatMap((part) =>
      flatten(part, [...seen, command]),
    ) ?? [`(${member.name}) ${command}`];
  return Object.hasOwn(member.scripts, script) ? flatten(`npm run ${script}`, []) : [];
}

function callsOf(command: string, { scripts }: Package, tool: string): string[] | undefined {
  const call = (name: string) => `${tool} run ${name}`;
  const patterns = SEVERAL.exec(command)?.[1];
  if (patterns) {
    const matchers = words(patterns).map(
      (word) => new RegExp(`^${word.replaceAll(/[^\w*]/g, '\\$&').replaceAll(/\*+/g, '.*')}$`),
    );
    return matchers.flatMap((matcher) => Object.keys(scripts).filter((name) => matcher.test(name))).map(call);
  }

  const [, name = '', args = ''] = CALL.exec(command) ?? [];
  if (!Object.hasOwn(scripts, name)) return undefined;
  const hook = (prefix: string) => (scripts[prefix + name] ? [call(prefix + name)] : []);
  return [...hook('pre'), ...splitCommands(scripts[name] + args), ...hook('post')];
}
