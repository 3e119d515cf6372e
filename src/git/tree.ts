export const FOLDER = '40000';
export const FILE = '100644';

export interface Entry {
  mode: string;
  id: string;
}

/** One folder. Its names hold one character per byte, so that those which are not UTF-8 survive an edit. */
export type Tree = ReadonlyMap<string, Entry>;

const ID_BYTES = 20;

export const namesOf = (path: string) => Buffer.from(path).toString('latin1').split('/').filter(Boolean);
export const textOf = (name: string) => Buffer.from(name, 'latin1').toString();

export function parseTree(bytes: Buffer): Tree {
  const tree = new Map<string, Entry>();
  for (let at = 0; at < bytes.length;) {
    const space = bytes.indexOf(0x20, at);
    const idAt = bytes.indexOf(0, space) + 1;
    if (space < 0 || idAt === 0) throw new Error('A git tree is malformed.');
    const mode = bytes.toString('latin1', at, space).replace(/^0/, '');
    at = idAt + ID_BYTES;
    tree.set(bytes.toString('latin1', space + 1, idAt - 1), { mode, id: bytes.toString('hex', idAt, at) });
  }
  return tree;
}

export function formatTree(tree: Tree): Buffer {
  // Git sorts a folder as if its name ended in a slash.
  const rows = [...tree]
    .map(([name, { mode, id }]) => ({ key: mode === FOLDER ? `${name}/` : name, label: `${mode} ${name}\0`, id }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const bytes = Buffer.alloc(rows.reduce((sum, { label }) => sum + label.length + ID_BYTES, 0));
  let at = 0;
  for (const { label, id } of rows) {
    at += bytes.write(label, at, 'latin1');
    at += bytes.write(id, at, 'hex');
  }
  return bytes;
}
