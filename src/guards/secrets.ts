import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import type { Change } from '../schema/change.ts';
import { lineFinder, type Span, splice } from '../schema/parse/spans.ts';
import { isDoc, isPage } from './paths.ts';

/** Credentials that secretlint's recommended rules miss. */
const EXTRA_RULES = {
  anthropic: /\bsk-ant-[a-z]{3,5}\d\d-[\w-]{20,}/g,
  aws: /\b(AKIA|ASIA)[A-Z0-9]{16}\b/g,
  google: /\bAIza[\w-]{35}(?![\w-])/g,
  openai: /\bsk-(proj|svcacct|admin)-[\w-]{40,}/g,
  pypi: /\bpypi-AgE[\w-]{50,}/g,
  stripe: /\b[rs]k_live_[A-Za-z0-9]{20,}/g,
};

const STAND_IN = /[-_]your[-_]|EXAMPLE$/;
/** A login to the developer's own machine, or to a name that is reserved for examples. */
const HARMLESS_LOGIN =
  /^[\w:+]*:\/\/[^@]*@(localhost|127\.0\.0\.1|db|postgres|mysql|mongo|([\w-]+\.)*example\.(com|org|net)|([\w-]+\.)+(test|invalid|example))(?![\w@-]|\.\w)/i;
const LONGEST_HOST = 253;

type Hit = Span & { rule: string };

const holdsSamples = (path: string) => isDoc(path) || isPage(path) || /\.(example|sample|template)$/.test(path);

function isHarmless(content: string, { start, end }: Hit, mayBeSample: boolean): boolean {
  const secret = content.slice(start, end);
  // A rule's match may stop short of the end of the host.
  const isLogin = secret.includes('@') && HARMLESS_LOGIN.test(content.slice(start, end + LONGEST_HOST));
  return isLogin || STAND_IN.test(secret) || (mayBeSample && /x{12}/i.test(secret));
}

/** Where added lines hold credentials. Never returns the credential itself. */
export async function findSecrets(files: Pick<Change, 'path' | 'added'>[]) {
  const found = new Map<string, { file: string; line: number; rule: string }>();
  for (const { path, added } of files) {
    const content = added.map(({ text }) => text).join('\n');
    const hits = await scan(content, path);
    if (hits.length === 0) continue;
    const lineAt = lineFinder(content);
    for (const hit of hits) {
      const { rule, start } = hit;
      const line = added[lineAt(start) - 1]?.line;
      if (line === undefined || isHarmless(content, hit, holdsSamples(path))) continue;
      found.set(`${path}:${line}:${rule}`, { file: path, line, rule });
    }
  }
  return [...found.values()];
}

export async function redactSecrets(text: string): Promise<string> {
  // Output may quote an .npmrc, whose tokens are looked for under that name only.
  const hits = (await scan(text, '.npmrc')).filter((hit) => !isHarmless(text, hit, true));
  return splice(
    text,
    hits.map((hit) => ({ ...hit, replacement: '[redacted]' })),
  );
}

async function scan(content: string, filePath: string): Promise<Hit[]> {
  const extra = Object.entries(EXTRA_RULES).flatMap(([rule, pattern]) =>
    Array.from(content.matchAll(pattern), (match) => ({
      rule,
      start: match.index,
      end: match.index + match[0].length,
    })),
  );
  return [...(await runSecretlint(content, filePath)), ...extra].sort((a, b) => a.start - b.start);
}

/**
 * Runs the rules without secretlint's engine, whose profiler keeps every call in memory and slows down with each.
 * The one rule left out is the one that obeys `secretlint-disable` comments.
 */
async function runSecretlint(content: string, filePath: string): Promise<Hit[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  // No extension, since for `.p12` a rule would read the path from disk.
  const source = { content, filePath, ext: '' } as SecretLintSourceCode;
  const hits: Hit[] = [];
  for (const scanner of rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'))) {
    const rule = scanner.meta.id.replace('@secretlint/secretlint-rule-', '');
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }),
      ignore: () => {},
      report({ message, range: [from, to] }) {
        // Some rules give the secret's length but the position of the name before it.
        const secret = Object.values<string>(message.data ?? {}).find((value) => value.length === to - from);
        const start = Math.max(from, content.indexOf(secret ?? '', from));
        hits.push({ rule, start, end: start + to - from });
      },
    };
    await scanner.create(context, {}).file?.(source);
  }
  return hits;
}
