import type { Snapshot } from '../../schema/change.ts';
import { parseToml, textAt, textOf } from '../common/manifests.ts';
import { declaredVersion, inTomlLock, tomlVersion } from '../common/versions.ts';
import type { Registry, Toolchain } from '../toolchain.ts';
import { detectPython } from './detect.ts';
import { pythonTests } from './tests.ts';

const PIP_QUESTION = `
from pip._internal.configuration import Configuration
from pip._internal.models.index import PyPI
config = Configuration(isolated=False)
config.load()
def ask(name):
    for section in (":env:", "install", "global"):
        try: return " ".join(config.get_value(section + "." + name).split())
        except Exception: pass
    return ""
index = ask("index-url") or PyPI.simple_url
print(index, ask("extra-index-url"), "https://" + PyPI.file_storage_domain if PyPI.netloc in index else "", sep="\\n")`;

const pipRegistry: Registry = {
  variables: ['PIP_*', 'UV_*'],
  async find(ask, env) {
    const [index = '', extra = '', files = ''] = await ask('python3', '-c', PIP_QUESTION);
    const uvIndex = env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? index;
    return {
      urls: [index, uvIndex, files, ...extra.split(' ')],
      env: { PIP_INDEX_URL: index, PIP_EXTRA_INDEX_URL: extra, UV_DEFAULT_INDEX: uvIndex },
    };
  },
};

const projectName = async (tree: Snapshot) =>
  textAt(parseToml(await textOf(tree, 'pyproject.toml')), 'project', 'name');
const inUvLock = async (tree: Snapshot) =>
  inTomlLock(tree, 'uv.lock', [(await projectName(tree))?.toLowerCase().replaceAll(/[-_.]+/g, '-')]);

export const python: Toolchain = {
  extensions: ['py', 'pyi'],
  manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements*.{txt,in}', 'Pipfile'],
  lockfiles: ['uv.lock', 'poetry.lock', 'Pipfile.lock'],
  detect: detectPython,
  versions: {
    sources: [
      { path: /^pyproject\.toml$/, rank: 2, read: tomlVersion(['project'], ['tool', 'poetry']), locked: inUvLock },
      { path: /^setup\.cfg$/, rank: 4, read: declaredVersion },
      { path: /^setup\.py$/, rank: 5, read: (text) => /\bversion *= *["'](\d[^"']*)["']/.exec(text)?.[1] },
      {
        path: /^(src\/)?(?!tests?\/|vendor\/)\w+\/(__init__|__about__|_*version_*)\.py$/,
        rank: 7,
        read: declaredVersion,
      },
    ],
    reflowed: { 'pyproject.toml': parseToml, 'uv.lock': parseToml },
    projectName,
  },
  tests: pythonTests,
  downloads: { folders: [], pins: ['requirements*.txt'], settings: ['uv.toml', '.python-version'] },
  clutter: {
    always: [
      '.venv',
      '__pycache__/',
      '.pytest_cache/',
      '.mypy_cache/',
      '.ruff_cache/',
      '.hypothesis/',
      '.tox/',
      '*.egg-info/',
      '.coverage',
    ],
    usually: ['venv'],
    beside: { 'pyvenv.cfg': '.' },
  },
  sandbox: {
    paths: { PYENV_ROOT: '.pyenv', REQUESTS_CA_BUNDLE: undefined, PIP_CERT: undefined },
    installs: ['.local/share/uv/python', '.local/share/uv/tools', '.local/share/pipx/venvs', '.local/pipx/venvs'],
    registries: [pipRegistry],
    trials: [
      {
        name: 'pip download',
        installed: ['python3', '-m', 'pip', '--version'],
        script: 'python3 -m pip download six==1.17.0 --retries=0 --disable-pip-version-check',
      },
    ],
  },
  missing: {
    // The interpreter puts its own name first. A failed import in running code reads otherwise.
    module:
      /^\S*python[\d.]*: (?:No module named |Error while finding module specification for '(?=(\w+)[\w.]*' \(ModuleNotFoundError: No module named '\1[.']))(?<name>[\w.]+)/im,
    file: /can't open file '(?<name>[^'\s:]+)/,
    program: /Failed to spawn: `(?<name>[^`]+)`/,
  },
};
