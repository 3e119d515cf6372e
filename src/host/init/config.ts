import { type Document, isScalar, parseDocument, stringify, visit } from 'yaml';
import type { Detected } from './detect/detect.ts';

/** The first configuration of a repository. */
export function composeConfig(template: string, { chosen, network }: Detected): Document {
  const config = parseDocument(template);
  const add = (key: string, value: unknown) =>
    config.set(Object.assign(config.createNode(key), { spaceBefore: true }), config.createNode(value));

  const commands = chosen.flatMap(({ kind, run }) => (kind === 'check' ? [] : [[kind, run]]));
  const checks = chosen.flatMap(({ kind, name, run }) => (kind === 'check' ? [{ name, run }] : []));
  config.set('commands', config.createNode(Object.fromEntries(commands)));
  if (checks.length > 0) add('checks', checks);
  if (network.length > 0) add('sandbox', { network });

  visit(config, {
    Pair(_, { value }) {
      // A block needs no quotes, of which a formatter would prefer one kind.
      if (isScalar(value) && /^["']/.test(stringify(value.value, { lineWidth: 0 }))) value.type = 'BLOCK_LITERAL';
    },
  });
  return config;
}
