import { keyOf } from '../../schema/hash.ts';

const keys = new WeakMap<object, string>();

/** `keyOf`, hashed once: a contract or a plan is large, never changes, and is looked at on every turn. */
export function documentKey(document: object | undefined): string {
  if (!document) return '';
  const key = keys.get(document) ?? keyOf(document);
  keys.set(document, key);
  return key;
}
