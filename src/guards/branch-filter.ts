const WILDCARDS: Record<string, string> = { '**': '.*', '*': '[^/]*', '?': '?', '+': '+' };

/** In a workflow's filter, `?` and `+` repeat the character before them, which no glob library does. */
function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(/\*\*|\[[\w-]+\]|\\.|\W/g, (token) =>
    token.length > 1 || token in WILDCARDS ? (WILDCARDS[token] ?? token) : `\\${token}`,
  );
  return new RegExp(`^${source}$`);
}

/** Whether a workflow's list of patterns takes in a branch. The last that matches decides. Throws on a malformed one. */
export function matchesFilter(patterns: string[], branch: string): boolean {
  const last = patterns.findLast((pattern) => toRegExp(pattern.replace(/^!/, '')).test(branch));
  return last !== undefined && !last.startsWith('!');
}
