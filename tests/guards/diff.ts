/** Files by path. A value is text, `{ mode, text }`, or, among edits, null to delete. */
const entry = (file) => (typeof file === 'string' ? { mode: '100644', text: file } : file);

export function snapshot(files) {
  return {
    files: new Map(Object.entries(files).map(([path, file]) => [path, entry(file).mode])),
    read: async (path) => entry(files[path])?.text,
  };
}

/** The trees and changes that result from edits. A deleted file that reappears with the same text was renamed. */
export function diff(base, edits) {
  const head = Object.fromEntries(Object.entries({ ...base, ...edits }).filter(([, file]) => file !== null));
  const linesOf = (file) => (file ? entry(file).text.replace(/\n$/, '').split('\n') : []);
  const renamed = (path) => !base[path] && Object.keys(base).find((old) => !head[old] && base[old] === head[path]);
  const sources = Object.keys(edits).map(renamed);
  const changes = Object.keys(edits)
    .filter((path) => !sources.includes(path))
    .map((path) => {
      const from = renamed(path) || undefined;
      const [was, now] = [linesOf(base[from ?? path]), linesOf(head[path])];
      return {
        path,
        from,
        status: from ? 'renamed' : !base[path] ? 'added' : head[path] ? 'modified' : 'deleted',
        mode: entry(head[path])?.mode ?? '000000',
        binary: false,
        added: now.map((text, index) => ({ line: index + 1, text })).filter(({ text }) => !was.includes(text)),
        removed: was.filter((text) => !now.includes(text)),
      };
    });
  return { changes, before: snapshot(base), after: snapshot(head) };
}

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const contractFor = (files, rest = {}) => ({
  sprint: 1,
  title: 'A sprint',
  complexity: 'simple',
  needs: [],
  verify: ['true'],
  deliverables: files.map((file) => ({
    description: '',
    action: 'create',
    acceptance: ['It works'],
    ...(typeof file === 'string' ? { file } : file),
  })),
  ...rest,
});

/** Assembled here, so that no scanner finds a credential in this repository. */
export const fakeKey = (prefix, length) => prefix + 'aB3dE6gH9k'.repeat(20).slice(0, length);
