import { expect, test } from 'vitest';
import * as paths from '../../src/guards/paths.ts';

const { coveredBy, covers, listsOverlap, overlaps, ...rules } = paths;

test.each([
  [
    'isProtected',
    ['.github/workflows/ci.yml', 'a/.GitHub/x', 'a/b/claude.MD', '.claude', '.git\u200chub/x', 'AGENTſ.md'],
    ['.gitignore', 'src/github/a.ts', 'my-agents.md'],
  ],
  [
    'isDoc',
    ['README.md', 'docs/a.rst', 'LICENSE', 'CHANGELOG'],
    ['requirements.txt', 'docs/requirements.txt', 'tests/fixtures/a.md', 'src/history.js'],
  ],
  [
    'isTest',
    ['a.test.ts', 'test/a.js', 'a/test_b.py', 'a_test.go', 'Tests/A/B.swift', 'a.snap'],
    ['latest.js', 'src/contest/a.py', 'docs/specs/a.md', 'src/test-count.ts'],
  ],
  ['isVisual', ['a.HTML', 'a.css'], ['a.js']],
  ['isManifestOrLockfile', ['web/package-lock.json', 'uv.lock', 'Cargo.toml', 'go.sum'], ['lock.js']],
  [
    'isSensitive',
    ['src/useAuth.ts', 'db/migrations/1.py', 'billing.go', 'api/users.js'],
    ['author.ts', 'rapid.js', 'payload.js'],
  ],
  ['touchesSecurity', ['server.js', 'package.json', 'login.py'], ['sum.js', 'docs/auth.md']],
  ['touchesUx', ['index.html', 'Button.tsx', 'src/cli.py'], ['sum.js', 'Button.test.tsx']],
])('%s', (name, yes, no) => expect([...yes, ...no].filter(rules[name])).toEqual(yes));

test.each([
  ['./src/', 'src/a/b.js', true],
  ['src', 'src2/a.js', false],
  ['src/**/*.{js,ts}', 'src/.a/b.ts', true],
  ['src/*', 'src/a/b.js', true],
  ['app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['app/[id]/page.tsx', 'app/i/page.tsx', false],
  ['app/(shop)/[id]/*.tsx', 'app/(shop)/[id]/page.tsx', true],
  ['cafe\u0301.js', 'café.js', true],
])('%s covers %s: %s', (deliverable, path, result) =>
  expect([covers(deliverable, path), coveredBy(['other', 'other*', deliverable])(path)]).toEqual([result, result]),
);

test.each([
  ['src', 'src/a.js', true],
  ['src/**/*.js', 'src/lib', true],
  ['src/a*', 'src/*b.js', true],
  ['src/*.js', 'src/*.css', false],
  ['src/*.js', 'src/a.css', false],
  ['src/a', 'src/ab', false],
])('%s and %s overlap: %s', (a, b, result) => expect([overlaps(a, b), overlaps(b, a)]).toEqual([result, result]));

test('lists overlap exactly when two of their deliverables do', () => {
  const names = [
    '.',
    'src',
    './src/',
    'src/a',
    'src/ab',
    'src/a.js',
    'src/a/b.css',
    'src/*.js',
    '**/*.css',
    'lib/[id].js',
  ];
  for (const a of names) {
    for (const b of names)
      expect(listsOverlap(['x.txt', a], [b]), `${a} ${b}`).toBe(overlaps(a, b) || overlaps('x.txt', b));
  }
});
