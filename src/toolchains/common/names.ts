const WILDCARDS: Record<string, string> = { '*': '[^/]*', '{': '(', ',': '|', '}': ')' };

/** Matches the paths that end in one of these names, which may use `*` and `{a,b}`. */
export function pathsNamed(names: string[], flags = ''): RegExp {
  const patterns = names.map((name) => name.replace(/\W/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`));
  return new RegExp(`(^|/)(${patterns.join('|')})$`, flags);
}
