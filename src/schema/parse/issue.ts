import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { groupBy } from '../group-by.ts';
import { nodesOf, wordsOf } from './markdown.ts';

export { visibleText } from './visible-text.ts';

/** GitHub renders each field of an issue form under a heading of this depth, whatever the person wrote. */
const FORM_HEADING = 3;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs))[.!?]["')*_]{0,3}\s|[。！？]/i;

/** Whether an issue needs a PRD written, or says enough to plan from. */
export function intakeRoute({ text, hasCode }: { text: string; hasCode: boolean }): 'prd' | 'plan' {
  const nodes = nodesOf(text);
  const sentences = nodes
    .flatMap((node) => (node.type === 'paragraph' ? wordsOf(node).split(SENTENCE_END) : []))
    .filter((sentence) => /\p{L}/u.test(sentence) && sentence !== '_No response_');
  if (sentences.length < 3) return 'prd';

  const headings = nodes.filter((node) => node.type === 'heading' && node.depth !== FORM_HEADING).length;
  const lists = nodes.filter((node) => node.type === 'list' && node.children.length > 1).length;
  return hasCode || headings + lists >= 2 ? 'plan' : 'prd';
}

const BETWEEN_PATHS = /[\s"'`“”‘’<>()[\]{}*,;:!?#|]+/u;

/** Repository files that the text names: by path, by a link to them, or by a file name that only one has. */
export function namedFiles(text: string, files: Iterable<string>): string[] {
  const prose = text.normalize('NFC');
  const mentioned = new Set(
    prose.split(BETWEEN_PATHS).map((word) =>
      unescape(word)
        .replace(/^\/\/.*?\/(?:blob|raw)\/[^/]+\/|^(?:@|\.?\/)/, '')
        .replace(/\.{1,3}$/, ''),
    ),
  );
  // A lower-case word such as "build" is prose, even if a file has that name.
  const isNamed = (name: string) =>
    /[./A-Z]/.test(name) && (mentioned.has(name) || (BETWEEN_PATHS.test(name) && prose.includes(name)));

  const paths = [...files];
  const nameOf = (path: string) => posix.basename(path).normalize('NFC');
  const namesakes = groupBy(paths, nameOf);
  return paths.filter(
    (path) => isNamed(path.normalize('NFC')) || (namesakes.get(nameOf(path))?.length === 1 && isNamed(nameOf(path))),
  );
}

/** The web addresses of the images that the text shows. The caller decides which hosts it will fetch from. */
export function imageUrls(text: string): string[] {
  const nodes = nodesOf(text);
  const referenced = new Set(nodes.flatMap((node) => (node.type === 'imageReference' ? [node.identifier] : [])));
  const urls = nodes.flatMap((node) => {
    if (node.type === 'image' || (node.type === 'definition' && referenced.has(node.identifier))) return [node.url];
    if (node.type !== 'html') return [];
    const sources = node.value.matchAll(/<img\s(?:[^<>]*\s)?src=["']?([^"'\s>]+)/gi);
    return Array.from(sources, ([, url = '']) => url.replaceAll('&amp;', '&'));
  });
  return [...new Set(urls.filter((url) => /^https?:\/\//i.test(url)))];
}
