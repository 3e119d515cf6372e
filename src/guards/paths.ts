import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Deliverable } from '../schema/contract.ts';
import { pathsNamed } from '../toolchains/common/names.ts';
import { fromToolchains } from '../toolchains/toolchains.ts';

const PROTECTED = new Set([
  '.git',
  '.github',
  '.gitmodules',
  '.slipway',
  '.agents',
  '.claude',
  '.codex',
  '.cursor',
  '.gemini',
  '.claude.json',
  '.cursorrules',
  '.mcp.json',
  'agents.md',
  'agents.override.md',
  'claude.md',
  'claude.local.md',
  'gemini.md',
]);

/** Compares names as macOS does, where `.GitHub` and `.git\u200chub` both open `.github`. */
export const isProtected = (path: string) =>
  path
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .toLowerCase()
    .split(/[/\\]/)
    .some((segment) => PROTECTED.has(segment));

const PROGRAM = new RegExp(`\\.(${fromToolchains(({ extensions }) => extensions).join('|')})$`, 'i');

/** Source in a programming language, tests included. */
export const isCode = (path: string) => PROGRAM.test(path);
/** Whether there is a product among these files, beyond tools' settings. */
export const holdsCode = (paths: Iterable<string>) => [...paths].some((path) => isCode(path) && !path.startsWith('.'));

export const isPage = (path: string) => /\.x?html?$/i.test(path);
export const isVisual = (path: string) => isPage(path) || /\.(css|scss|sass|less|styl)$/i.test(path);

export const isVisualDeliverable = ({ file, kind }: Deliverable) => kind === 'ui' || isVisual(file);

const TEST_FOLDER = /(^|\/)(tests?|__tests__|e2e)\//i;
const TEST_DATA = /(^|\/)(__snapshots__|__mocks__|__fixtures__|testdata)\/|\.(snap|snapshot|ambr)$/;
const COMMON_TEST_NAME = /([._-](test|spec)|(^|\/)tests?)\.\w+$/;
const TEST_NAME = pathsNamed(fromToolchains(({ tests }) => tests?.names));
const SHARED_FIXTURES = pathsNamed(fromToolchains(({ tests }) => tests?.sharedFixtures));

/** Named the way test runners look for. */
export const hasTestName = (path: string) => isCode(path) && (COMMON_TEST_NAME.test(path) || TEST_NAME.test(path));
export const holdsSharedFixtures = (path: string) => SHARED_FIXTURES.test(path);
export const inTestFolder = (path: string) => TEST_FOLDER.test(path);

/** A test, or something only tests use: a snapshot, a fixture, a mock. */
export const isTest = (path: string) =>
  hasTestName(path) || inTestFolder(path) || TEST_DATA.test(path) || holdsSharedFixtures(path);

const PROSE = /\.(md|mdx|markdown|rst|adoc)$|^docs?\/(?!.*requirements).*\.txt$/i;
const PROSE_NAME =
  /(^|\/)(readme|change(s|log)|history|news|licen[cs]e(-\w+)?|copying|notice|authors|contributing)(\.txt)?$/i;

export const isDoc = (path: string) => (PROSE.test(path) || PROSE_NAME.test(path)) && !isTest(path);

export const isMedia = (path: string) => /\.(png|jpe?g|gif|svg|webp|avif|ico|pdf|mp4|webm|woff2?|ttf|otf)$/i.test(path);

/** What the doc writer may change freely: prose, the plan's pages, and a site kept in the docs folder. */
export const isDocumentation = (path: string, pages: string[]) =>
  isDoc(path) ||
  coveredBy(pages)(path) ||
  (/^docs?\//i.test(path) && !isTest(path) && (isVisual(path) || isMedia(path) || path.endsWith('/.nojekyll')));

const LOCKFILES = fromToolchains(({ lockfiles }) => lockfiles);
const MANIFESTS = fromToolchains(({ manifests }) => manifests);
const [LOCKFILE, MANIFEST] = [pathsNamed(LOCKFILES, 'i'), pathsNamed(MANIFESTS, 'i')];

export const isLockfile = (path: string) => LOCKFILE.test(path);
export const isManifestOrLockfile = (path: string) => isLockfile(path) || MANIFEST.test(path);

/** Matches whole words of a path, so that `useAuth.ts` concerns auth and `author.ts` does not. */
function hasWord(words: string) {
  const pattern = new RegExp(`(?<![a-z])(${words})s?(?![a-z])`);
  return (path: string) => pattern.test(path.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase());
}

const concernsAccess = hasWord(
  'o?auth[nz]?|authenticat[a-z]*|authori[sz][a-z]*|log.?in|sign.?(in|up)|session|password|credential|token|jwt|sso|permission|acl|rbac',
);
const concernsMoney = hasWord('pay|payment|billing|checkout|invoice|refund|stripe|paypal|subscription');
const concernsStoredData = hasWord('migration|migrate|alembic|schema|sql|prisma');
const concernsApi = hasWord('api|openapi|swagger|graphql|proto|route|router|endpoint|d\\.ts');
const concernsExposure = hasWord(
  'security|secret|crypto|encrypt[a-z]*|cookie|cors|csrf|saniti[sz][a-z]*|upload|webhook|server|middleware|handler|controller|admin|db|database|query|exec|shell|env|dockerfile',
);
const concernsInterface = hasWord(
  'ui|component|page|view|screen|template|layout|cli|locale|i18n|[jt]sx|vue|svelte|astro',
);

/** Auth, payments, migrations or public API: never fast-tracked. */
export const isSensitive = (path: string) =>
  [concernsAccess, concernsMoney, concernsStoredData, concernsApi].some((concerns) => concerns(path));

export const touchesSecurity = (path: string) =>
  !isDoc(path) && (isSensitive(path) || concernsExposure(path) || isManifestOrLockfile(path));

export const touchesUx = (path: string) => !isDoc(path) && !isTest(path) && (isVisual(path) || concernsInterface(path));

const WILDCARD = /[*?]|\{[^{}]*,/;
const clean = (path: string) => posix.normalize(path.normalize('NFC')).replace(/\/$/, '');

/** Tells the paths that any of these deliverables (files, folders or globs) includes. Brackets are literal, as in `app/[id]/page.tsx`. */
export function coveredBy(deliverables: string[]): (path: string) => boolean {
  const names = new Set(deliverables.map(clean));
  const globs = [...names].filter((name) => WILDCARD.test(name));
  const starts = globs.map((glob) => fixedEnds(glob).start);
  // Globs are slow to compile, and most paths can be told without them.
  let matchesGlob: ((path: string) => boolean) | undefined;
  return (path) => {
    const file = clean(path);
    if (withFolders(file).some((name) => names.has(name))) return true;
    return starts.some((start) => file.startsWith(start)) && (matchesGlob ??= globMatcher(globs))(file);
  };
}

export const covers = (deliverable: string, path: string) => coveredBy([deliverable])(path);

function globMatcher(patterns: string[]) {
  const globs = patterns.map((pattern) => pattern.replace(/[[\]()|]/g, '\\$&')).flatMap((glob) => [glob, `${glob}/**`]);
  return picomatch(globs, { dot: true, nonegate: true, windows: false });
}

/** Whether two deliverables could name the same file. In doubt they do, which only costs parallelism. */
export function overlaps(fileA: string, fileB: string): boolean {
  if (covers(fileA, fileB) || covers(fileB, fileA)) return true;
  if ([fileA, fileB].some((file) => !WILDCARD.test(file) && /\.\w+$/.test(file))) return false;
  const [a, b] = [fixedEnds(clean(fileA)), fixedEnds(clean(fileB))];
  const sameStart = a.start.startsWith(b.start) || b.start.startsWith(a.start);
  return sameStart && (a.end.endsWith(b.end) || b.end.endsWith(a.end));
}

/** Whether any deliverable of one list overlaps any of another. Only globs are compared pair by pair. */
export function listsOverlap(listA: string[], listB: string[]): boolean {
  const reaches = (list: string[], others: string[]) => {
    const names = new Set(list.map(clean));
    return (
      others.some((other) => withFolders(clean(other)).some((name) => names.has(name))) ||
      list.some((file) => WILDCARD.test(file) && others.some((other) => overlaps(file, other)))
    );
  };
  return reaches(listA, listB) || reaches(listB, listA);
}

const withFolders = (path: string) => [
  '.',
  ...path.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/')),
];

/** What every path under a glob or folder starts and ends with. */
function fixedEnds(pattern: string) {
  if (!WILDCARD.test(pattern)) return { start: `${pattern}/`, end: '' };
  const parts = pattern.split(/[*?{}]/);
  return { start: parts[0] ?? '', end: parts.at(-1) ?? '' };
}
