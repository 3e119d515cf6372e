import { z } from 'zod';
import { SUBMODULE } from '../schema/change.ts';

/** A JSON object in the runner's environment: for a URL in `.gitmodules`, the one to fetch from in its place. */
export const SUBMODULE_URLS = 'SLIPWAY_SUBMODULE_URLS';

const Entry = z.object({ path: z.string(), url: z.string().default(''), update: z.string().optional() });

export type Submodule = z.infer<typeof Entry> & { name: string; commit: string };

type Git = (args: string[]) => Promise<{ bytes: Buffer }>;

/** The submodules that a commit or tree both holds and describes in `.gitmodules`. */
export async function submodulesOf(git: Git, tree: string): Promise<Submodule[]> {
  const rowsOf = async (...args: string[]) => (await git(args)).bytes.toString().split('\0').filter(Boolean);
  if ((await rowsOf('ls-tree', '-z', tree, '--', '.gitmodules')).length === 0) return [];

  const sections = new Map<string, object>();
  for (const row of await rowsOf('config', '-z', '--no-includes', '--list', '--blob', `${tree}:.gitmodules`)) {
    const [, name, key = '', value] = /^submodule\.(.+)\.(\w+)\n([^]*)$/.exec(row) ?? [];
    if (name) sections.set(name, { ...sections.get(name), [key]: value });
  }
  const entries = [...sections].flatMap(([name, section]) => {
    const entry = Entry.safeParse(section).data;
    return entry ? [{ ...entry, name }] : [];
  });

  return (await rowsOf('ls-tree', '-r', '-d', '-z', tree)).flatMap((row) => {
    const [, mode, commit = '', path] = /^(\d+) \w+ (\w+)\t([^]+)$/.exec(row) ?? [];
    const entry = mode === SUBMODULE && entries.findLast((each) => each.path === path);
    return entry ? [{ ...entry, commit }] : [];
  });
}
