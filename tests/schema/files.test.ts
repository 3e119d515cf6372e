import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Config } from '../../src/schema/config.ts';
import { parseAnswer } from '../../src/schema/parse/answer.ts';
import { configJsonSchema, parseConfig } from '../../src/schema/parse/config.ts';
import { parseContract } from '../../src/schema/parse/contract.ts';
import { parsePlanFile } from '../../src/schema/parse/plan.ts';
import { parsePrd, prdForJudges } from '../../src/schema/parse/prd.ts';
import { describeProblem } from '../../src/schema/problem.ts';

const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const problems = (result) => result.problems.map(describeProblem).join('\n');

describe('configuration', () => {
  const parse = (text) => parseConfig('c.yml', Buffer.from(text));

  test.each(['', '# nothing yet\n', '---\n', 'gates:\n  # prd: notify\n'])('%j is the defaults', (text) => {
    expect(parse(text).value).toEqual(Config.parse({}));
  });

  test('is the same however it was saved, and keeps the case of free text', () => {
    const clean = parse('ship: { merge: on-approval }\nroles:\n  ui-builder: { engine: codex, model: Opus }\n');
    expect(clean.value.roles['ui-builder'].model).toBe('Opus');
    expect(
      parse(windows('Ship: { MERGE: On-Approval }\nroles:\n  UI_Builder: { engine: Codex, model: Opus } # é\n')),
    ).toEqual(clean);
  });

  test.each([
    ['loops: 2\nbudget:\n  stpo: 3\n', 'c.yml:3: Unknown key budget.stpo. The nearest valid one is "stop".'],
    ['roles:\n  bulder: {}\n', 'c.yml:2: Unknown key roles.bulder. The nearest valid one is "builder".'],
    ['\nParallel: 4\n', 'c.yml:2: parallel must be at most 3, not 4.'],
    ['engine: gpt\n', 'engine must be claude or codex or { command: [...] }, not "gpt".'],
    ['checks:\n  - name: a\n', 'c.yml:2: checks[0].run is missing.'],
    ['commands:\n  test: true\n', 'put quotes around it'],
    ['commands:\n  lint: ! grep TODO src\n', 'c.yml:2: Invalid YAML: put quotes around a value that starts with "!"'],
    ['sandbox:\n  network: [*.acme.test]\n', 'c.yml:2: Invalid YAML: put quotes around a value that starts with "*"'],
    ['loops: 1\nloops: 2\n', 'c.yml:2: Invalid YAML: the key "loops" appears twice'],
    ['loops: 1\nLoops: 2\n', 'Unknown key Loops'],
    ['loops: 1\n---\nloops: 2\n', 'c.yml:2: Invalid YAML: a second document'],
    ['- a\n', 'The top level must be a mapping'],
    [Buffer.from('\uFEFFloops: 1', 'utf16le'), 'not UTF-8'],
    ['#'.repeat(65_537), 'limit of 64 KB'],
    ['- &a 1\n- *a\n'.repeat(501), 'c.yml:1002: Invalid YAML: it has more aliases than the limit of 500'],
    ['a: &a [*a]\n', 'expand past the limit'],
    [
      `a0: &a0 x\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`,
      'expand past',
    ],
  ])('names the cause of mistake %#', (text, message) => expect(problems(parse(text))).toContain(message));

  test('has a JSON Schema in which every key is optional', () => {
    expect(configJsonSchema()).toMatchObject({ additionalProperties: false, properties: { loops: { default: 3 } } });
    expect(configJsonSchema().required).toBeUndefined();
  });
});

describe('contract', () => {
  const text =
    'sprint: 2\ntitle: Café\nscope: small\ndeliverables:\n  - file: a.py\n    description: A\n    action: create\n    acceptance: [Adds]\nnotes: |\n  One\n  Two\n';
  const parse = (source, defaults = { verify: 'pytest', previous: 1 }) =>
    parseContract('s.yaml', Buffer.from(source), defaults);

  test('gets defaults, and keeps unknown fields', () => {
    expect(parse(text).value).toMatchObject({
      contract: { verify: ['pytest'], needs: [1], complexity: 'complex', scope: 'small' },
      defaulted: ['verify', 'needs', 'complexity'],
    });
    expect(parse(`${text}Needs: []\n`).value).toMatchObject({
      contract: { needs: [] },
      defaulted: ['verify', 'complexity'],
    });
    expect(parse(windows(text.replace('create', 'Create')))).toEqual(parse(text));
  });

  test('names what is wrong', () => {
    expect(problems(parse(text, {}))).toContain('s.yaml:1: verify is missing');
    expect(problems(parse(text.replace('[Adds]', '[]')))).toBe(
      's.yaml:8: deliverables[0].acceptance must not be empty.',
    );
  });

  test('comes back as it was written', () => {
    const { contract } = parse(text).value;
    const unit = fc.constantFrom('a', 'é', ' ', '\n', '\r', ':', '#', '!', '*', '"', '-', '1', '<<');
    const roundTrip = fc.property(fc.string({ unit }), fc.string({ unit }), (notes, key) => {
      const written = { ...contract, notes, extra: { [`k${key}`]: null } };
      expect(parse(stringify(written)).value).toEqual({ contract: written, defaulted: [] });
    });
    fc.assert(roundTrip, { seed: 1, numRuns: 200 });
  });
});

test('plan.yaml', () => {
  const parse = (text) => parsePlanFile('plan.yaml', Buffer.from(text));
  expect(parse('bump: Minor\ncommands: { test: make }\n').value).toEqual({ bump: 'minor', commands: { test: 'make' } });
  expect(problems(parse('bump: none\ncomands: {}\n'))).toContain('plan.yaml:2: Unknown key comands');
});

describe('PRD', () => {
  test('is the same however it was saved', () => {
    expect(parsePrd('prd.md', Buffer.from(windows('# É\n\nText\n'))).value).toBe('# É\n\nText\n');
    expect(problems(parsePrd('prd.md', Buffer.from(' \n')))).toContain('empty');
  });

  test.each([
    '## Success metrics\n\nDouble sales.\n\n### By region\n\n**North:** more\n\n',
    '8\\. SUCCESS METRICS\n---\n\nDouble sales.\n\n',
    '## <a name="metrics"></a>Success metrics\n\nDouble sales.\n\n',
    '## [KPIs](#kpis)\n\nDouble sales.\n\n',
    'Success metrics\n---\nDouble sales.\n\n### By region\n\nNorth.\n\n',
    '## How we measure success\n\nDouble sales.\n\n',
    '## 5. How success is measured\n\nDouble sales.\n\n',
    '## How will we measure success?\n\nDouble sales.\n\n',
    '**How success will be measured:** double sales.\n\n',
    '## Metrics for success\n\nDouble sales.\n\n',
    '### KPIs\n\n- Double sales.\n\n',
    '**Success metrics**\n\n- Double sales.\n\n',
    'Success metrics: double sales.\n\n',
    '## Success metrics\n\n- Double sales.\n---\n\n',
    '- **Success metrics:** double\n  - sales\n',
  ])('reaches judges without %j', (metrics) => {
    const [start, end] = [
      '# Metrics\n\n## How success is shown\n\n## How we measure success rates\n\n## Metrics endpoint\n\n```\n# Success metrics\n```\n\n',
      '## Non-goals\n\nNone.\n',
    ];
    expect(prdForJudges(start + metrics + end)).toBe(start + end);
  });
});

describe('answer', () => {
  test('treats null as absent', () => {
    const finding = { severity: 'low', cause: 'code', title: 'T', detail: '' };
    const answer = { summary: 'S', findings: [{ ...finding, severity: 'Low', file: null, line: null }] };
    expect(parseAnswer('review', answer)).toStrictEqual({ ok: true, value: { summary: 'S', findings: [finding] } });
  });

  test('says what to put right', () => {
    const answer = {
      verdict: 'OK',
      summary: null,
      findings: [],
      criteria: [{ id: '1.1', status: 'PASS', evidence: ' ' }],
    };
    expect(parseAnswer('evaluation', answer).reasons).toEqual([
      'summary is missing.',
      'verdict must be one of PASS, NEEDS_WORK, FAIL, not "OK".',
      'criteria[0].evidence must not be empty.',
    ]);
    expect(parseAnswer('work', undefined).reasons).toEqual(['No answer was given.']);
  });
});
