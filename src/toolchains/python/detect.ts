import type { Detector } from '../toolchain.ts';

/** A checker that CI has on its PATH, and that here must come from the project's environment. */
const CHECKER = /^(?:python3? -m )?(mypy|flake8|pylint|black|isort|ruff(?= format))(\s.*)?$/;

export const detectPython: Detector = (tree, ci) => {
  const pyproject = tree.text('pyproject.toml');
  // Tools such as codespell keep their settings there in any kind of project.
  const isProject = /^\[(project|build-system|dependency-groups|tool\.(poetry|uv|pytest|ruff|black))\b/m.test(
    pyproject,
  );
  const source = [...(isProject ? ['pyproject.toml'] : []), 'setup.py', 'requirements.txt', 'uv.lock'].find(tree.has);
  if (!source) return undefined;
  const ruff = ['ruff.toml', '.ruff.toml'].some(tree.has) || pyproject.includes('[tool.ruff');
  const formats = /\bruff[ .-]format\b/.test([pyproject, tree.text('.pre-commit-config.yaml'), ...ci].join('\n'));
  const formatter = formats ? 'ruff' : pyproject.includes('[tool.black]') ? 'black' : undefined;
  const checkers = ci.flatMap((run) => {
    const [, tool, args = ''] = CHECKER.exec(run) ?? [];
    return tool ? [{ tool, args }] : [];
  });

  const uv = tree.has('uv.lock') || /^\[tool\.uv[\].]/m.test(pyproject);
  const launch = (tool: string) => (uv ? `uv run --with ${tool} ${tool}` : `.venv/bin/python -m ${tool}`);
  const tools = new Set(['pytest', ruff && 'ruff', formatter, ...checkers.map(({ tool }) => tool)].filter(Boolean));
  const project = tree.has('requirements.txt') ? '-r requirements.txt' : '-e .';
  return {
    source,
    commands: {
      setup: uv
        ? `uv sync${pyproject.includes('[tool.uv.workspace]') ? ' --all-packages' : ''}`
        : `python3 -m venv .venv && .venv/bin/pip install ${project} ${[...tools].join(' ')}`,
      format: formatter && `${launch(formatter)}${formatter === 'ruff' ? ' format' : ''} .`,
      // With `fix = true` in its settings, it would otherwise rewrite files.
      lint: ruff ? `${launch('ruff')} check --no-fix .` : undefined,
      test: launch('pytest'),
    },
    checks: checkers.map(({ tool, args }) => launch(tool) + args),
    provides: uv ? /^uv (run|lock --check)\b/ : undefined,
    replaces: new RegExp(
      `${CHECKER.source}|^uv sync\\b|\\bpip3? install\\b|\\bpytest\\b|\\btox( run)?$${ruff ? '|\\bruff check\\b' : ''}`,
    ),
  };
};
