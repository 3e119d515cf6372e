import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { performSteps } from '../../src/host/steps.ts';
import { newcomer } from './cli.ts';

/** The only real programs on its PATH. */
const HARMLESS = 'sh test grep cat cp mv rm ln mkdir chmod tar gzip sleep unzip'.split(' ');
const SYSTEM_FOLDER = /^\/(opt|Users|home|Library|etc)\//;

/** Each keeps its state in files under `$0/..`, and those that change the host log their arguments. */
const FAKES = {
  sudo: 'if [ "$1" = -H ]; then shift 5; fi; exec "$@"',
  which: '',
  install: 'for folder; do :; done; mkdir -p "$folder"',
  id: 'test -f "$root/shell"',
  sysadminctl:
    'log "$@"; echo "${6:-/bin/zsh}" >"$root/shell"; echo "AuthenticationAuthority: ;ShadowHash;" >"$root/authority"',
  useradd: 'log "$@"; echo "$5" >"$root/shell"',
  usermod: 'log "$@"; if [ "$1" = --shell ]; then echo "$2" >"$root/shell"; fi',
  getent: 'cat "$root/shell"',
  dscl: `case "$2 $4" in
    '-read UserShell') cat "$root/shell" ;;
    '-read ') cat "$root/authority" ;;
    '-create UserShell') echo "$5" >"$root/shell" ;;
    '-delete AuthenticationAuthority') rm "$root/authority" ;;
    *) log "$2" "$4" "$5" ;;
  esac`,
  pmset: 'log "$@"',
  launchctl: `case $1 in
    print) test -f "$root/loaded" ;;
    unload) log stop; rm -f "$root/loaded" ;;
    bootstrap) log start; : >"$root/loaded" ;;
  esac`,
  systemctl: `case $1 in
    stop) log stop; rm -f "$root/loaded" ;;
    start) test -f "$root/loaded" || { log start; : >"$root/loaded"; } ;;
  esac`,
  pgrep: 'if [ -f "$root/busy" ]; then log busy; rm "$root/busy"; else log idle; exit 1; fi',
  // As npm 12 does, it succeeds without running an install script that was not allowed.
  npm: `log "$1"; for pinned; do :; done; mkdir -p "$4/bin"
    case "$*" in *" --allow-scripts=\${pinned%@*} "*) says="echo \${pinned##*@}" ;; *) says='exit 1' ;; esac
    printf '#!/bin/sh\\n%s\\n' "$says" >"$4/bin/claude"; chmod +x "$4/bin/claude"`,
};

/** Runs a host's steps for real, with its system folders in a scratch folder and fakes for all that needs root. */
export function fakeHost() {
  const root = newcomer().home;
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  };
  const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined);
  for (const [name, script] of Object.entries(FAKES))
    write(`bin/${name}`, `#!/bin/sh\nroot=${root}\nlog() { echo ${name} "$@" >>"$root/log"; }\n${script}\n`);
  for (const name of HARMLESS)
    symlinkSync(['/usr/bin', '/bin'].map((dir) => join(dir, name)).find(existsSync) ?? name, join(root, 'bin', name));
  for (const dir of ['Library/LaunchDaemons', 'etc/systemd/system']) mkdirSync(join(root, dir), { recursive: true });

  const inside = (words) => words?.map((word) => (SYSTEM_FOLDER.test(word) ? root + word : word));
  const quiet = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => quiet.mockRestore());

  /** Answers with what the fakes logged. */
  async function perform(steps) {
    write('log', '');
    vi.stubEnv('PATH', join(root, 'bin'));
    try {
      await performSteps(steps.map((step) => ({ ...step, run: inside(step.run), unless: inside(step.unless) })));
    } finally {
      vi.unstubAllEnvs();
    }
    return read('log').split('\n').filter(Boolean);
  }
  return { root, read, write, perform };
}
