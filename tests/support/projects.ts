// Tiny products for scenarios to work on. Each has a version, a changelog and two passing tests.

const DOCS = {
  'README.md': '# Tally\n\nAdds and subtracts numbers.\n',
  'CHANGELOG.md': '# Changelog\n\n## 1.0.0\n\n- First release.\n',
};

export const javascript = {
  name: 'JavaScript',
  commands: { test: 'node --test' },
  source: 'src/tally.js',
  test: 'test/tally.test.js',
  manifest: 'package.json',
  module: (name) => `src/${name}.js`,
  files: {
    ...DOCS,
    'package.json': `${JSON.stringify({ name: 'tally', version: '1.0.0', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
    'src/tally.js': 'export const add = (a, b) => a + b;\nexport const subtract = (a, b) => a - b;\n',
    'test/tally.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { add, subtract } from '../src/tally.js';

test('adds', () => {
  assert.equal(add(2, 3), 5);
});

test('subtracts', () => {
  assert.equal(subtract(5, 3), 2);
});
`,
  },
};

/** Use behind `has('python3')`. */
export const python = {
  name: 'Python',
  commands: { test: 'python3 -m unittest' },
  source: 'tally/sums.py',
  test: 'tests/test_sums.py',
  manifest: 'pyproject.toml',
  module: (name) => `tally/${name}.py`,
  files: {
    ...DOCS,
    'pyproject.toml': '[project]\nname = "tally"\nversion = "1.0.0"\n',
    'tally/__init__.py': '__version__ = "1.0.0"\n',
    'tally/sums.py': 'def add(a, b):\n    return a + b\n\n\ndef subtract(a, b):\n    return a - b\n',
    'tests/__init__.py': '',
    'tests/test_sums.py': `import unittest

from tally.sums import add, subtract


class Sums(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(2, 3), 5)

    def test_subtracts(self):
        self.assertEqual(subtract(5, 3), 2)
`,
  },
};

/** Use behind `has('pytest')`. */
export const pytest = { ...python, commands: { test: 'pytest' } };

/** A contract. Deliverables are file names to create, or objects. Fields not given are those of a small sprint. */
export function sprint(number, deliverables, fields = {}) {
  return {
    sprint: number,
    title: `Part ${number}`,
    complexity: 'simple',
    needs: [],
    verify: ['test -s README.md'],
    deliverables: [deliverables].flat().map((given) => {
      const own = typeof given === 'string' ? { file: given } : given;
      const acceptance = [`${own.file} does its part`, `${own.file} has no side effects`];
      return { description: `The work in ${own.file}`, action: 'create', acceptance, ...own };
    }),
    ...fields,
  };
}
