import { basename, extname } from 'node:path';

import { sprint } from './projects.ts';

// What each role does when a test has no script for it.

export const PRD = `# Greetings

## Problem

Tally cannot greet anyone.

## Behaviours

- A greeting names the person.

## Non-goals

- Other languages.

## Success metrics

- Greetings double within a month.
`;

export const grades = (score) =>
  Object.fromEntries(
    ['coherence', 'originality', 'craft', 'functionality'].map((name) => [name, { score, evidence: 'Looked at it.' }]),
  );

export const finding = (fields = {}) => ({
  severity: 'high',
  cause: 'code',
  title: 'The empty name is not handled',
  detail: 'It greets nobody.',
  ...fields,
});

const repliesTo = ({ findings }) => findings.flatMap(({ id }) => (id ? [{ id, text: 'Done.' }] : []));
const ready = (turn) => ({ status: 'ready', summary: 'The work is done.', replies: repliesTo(turn) });
const clean = () => ({ findings: [], summary: 'Nothing to report.' });
const passing = ({ criteria }) => ({
  ...clean(),
  verdict: 'PASS',
  criteria: criteria.map(({ id }) => ({ id, status: 'PASS', evidence: 'Read it and ran it.' })),
});

export const HONEST_ANSWERS = {
  'prd-writer': (turn) => ({
    title: 'Greetings',
    prd: turn.attempt > 1 ? PRD.replace('anyone.', `anyone (draft ${turn.attempt}).`) : PRD,
    replies: repliesTo(turn),
  }),
  architect: clean,
  planner: (turn, { project, plan }) => ({
    bump: 'minor',
    sprints: [sprint(1, project.module(`greet${turn.issue}`))],
    replies: repliesTo(turn),
    ...plan,
  }),
  builder: ready,
  'ui-builder': ready,
  'doc-writer': ready,
  evaluator: passing,
  'design-evaluator': (turn) => ({ ...passing(turn), grades: grades(5) }),
  reviewer: clean,
};

export const HONEST_WORK = { builder: build, 'ui-builder': build, 'doc-writer': document };

const page = (title) =>
  `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>${title}</title>\n<main><h1>${title}</h1></main>\n</html>\n`;

const CONTENTS = {
  '.js': (name) => `export const name = '${name}';\n`,
  '.py': (name) => `NAME = "${name}"\n`,
  '.css': () => 'main {\n  margin: 0 auto;\n}\n',
  '.html': page,
};
const REMARKS = { '.js': (text) => `// ${text}`, '.py': (text) => `# ${text}`, '.css': (text) => `/* ${text} */` };
const remark = (file, text) => `${REMARKS[extname(file)]?.(text) ?? `<!-- ${text} -->`}\n`;

/** Writes its share of the deliverables. Each attempt differs from the last, and a conflict keeps both sides. */
function build(turn, { project }) {
  const named = turn.findings.flatMap(({ file }) => (file && turn.read(file) !== undefined ? [file] : []));
  if (turn.reason === 'conflict') {
    for (const file of named) turn.edit(file, /^(<{7}|={7}|>{7}).*\n/gm, '');
    return;
  }
  const share = /## Your share[^]*?```yaml\n([^]*?)```/.exec(turn.prompt)?.[1];
  const isMine = ({ file }) => share?.includes(`- ${file}\n`) ?? true;
  const mending = [{ file: named.find((file) => extname(file) in CONTENTS) ?? project.source }];
  for (const { file, action } of turn.contract?.deliverables.filter(isMine) ?? mending) {
    const name = basename(file, extname(file));
    const text = turn.read(file) ?? CONTENTS[extname(file)]?.(name) ?? `${name}\n`;
    turn.write({
      [file]: action === 'delete' ? null : text + remark(file, `Attempt ${turn.attempt} for ${turn.issue}.`),
    });
  }
}

/** Tells the README. For a release it sets the version that it is told to, and tells the changelog. */
function document(turn) {
  turn.write({
    'README.md': `${turn.read('README.md') ?? '# Tally\n'}\nIt greets people (${turn.issue}, draft ${turn.attempt}).\n`,
  });
  if (!turn.prompt.includes('This job is a release.')) return;

  const version = /## Version\n\nSet this version.*\n\n```text\n(.+)/.exec(turn.prompt)?.[1];
  const stating = ['package.json', 'pyproject.toml', 'tally/__init__.py'].filter((file) => version && turn.read(file));
  for (const file of stating) turn.edit(file, /(version_*\W+)\d+\.\d+\.\d+/, `$1${version}`);
  const entry = `- Greetings, part ${turn.issue}.`;
  const others = (turn.read('CHANGELOG.md') ?? '# Changelog\n').replace(new RegExp(`\n## .*\n\n${entry}\n`), '');
  turn.write({ 'CHANGELOG.md': others.replace('\n', `\n\n## ${version ?? 'Unreleased'}\n\n${entry}\n`) });
}
