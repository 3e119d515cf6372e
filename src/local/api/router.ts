import { unescape } from 'node:querystring';
import type { Routes } from './route.ts';

/** Parameters that may hold slashes, written plainly or as %2F. */
const SLASHED = ['ref', 'path', 'branch', 'tag', 'basehead'];

const patternOf = (name: string) =>
  SLASHED.includes(name) ? '.*' : /_(number|id)$/.test(name) && name !== 'workflow_id' ? '\\d+' : '[^/]+';

/** Matches requests to routes, trying the longest first so that `{ref}` never swallows what follows it. */
export function routerFor(routes: Routes) {
  const table = Object.entries(routes)
    .sort(([a], [b]) => b.length - a.length)
    .map(([route, handle]) => {
      const source = route
        .replace('/{path}', '(?:/{path})?')
        .replaceAll(/\{(\w+)\}/g, (_, name: string) => `(?<${name}>${patternOf(name)})`);
      return { route, handle, pattern: new RegExp(`^${source}$`) };
    });
  return (method: string, path: string) => {
    for (const { route, handle, pattern } of table) {
      const match = pattern.exec(`${method} ${path}`);
      if (match) return { route, handle, param: (name: string) => unescape(match.groups?.[name] ?? '') };
    }
    return undefined;
  };
}
