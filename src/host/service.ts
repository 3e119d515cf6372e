import { sha256 } from '../schema/hash.ts';
import { escapeMarkup } from '../schema/markup.ts';
import type { Step } from './steps.ts';
import type { System } from './system.ts';

/** A program that starts at boot, with nobody logged in, and comes back if it dies. */
export interface Service {
  name: string;
  account: string;
  command: string[];
  cwd: string;
  env: Record<string, string>;
  /** launchd writes output here. systemd has its journal. */
  log: string;
  /** Waits until it may be stopped. With this, installing it again restarts it only if its definition has changed. */
  awaitIdle?: string[];
}

export function serviceSteps(system: System, service: Service): Step[] {
  const { name, awaitIdle } = service;
  const isMac = system === 'macOS';
  const path = isMac ? `/Library/LaunchDaemons/${name}.plist` : `/etc/systemd/system/${name}.service`;
  const definition = isMac ? propertyList(service) : unit(service);
  const stamp = `Definition ${sha256(definition).slice(0, 16)}`;
  const write = writeAsRoot(path, definition + (isMac ? `<!-- ${stamp} -->\n` : `# ${stamp}\n`));
  const start = isMac ? launchdSteps(service, path) : systemdSteps(service);
  if (!awaitIdle) return [write, ...start];

  // A running service keeps the definition that it started with.
  const unless = ['sh', '-c', 'test ! -f "$0" || grep -q "$1" "$0"', path, stamp];
  const stop = isMac ? ['launchctl', 'unload', path] : ['systemctl', 'stop', name];
  return [
    { title: `If ${name} is out of date, wait until it is idle`, run: awaitIdle, unless },
    { title: 'Then stop it', run: ['sudo', ...stop], unless },
    write,
    ...start,
  ];
}

const writeAsRoot = (path: string, input: string): Step => ({
  title: `Write ${path}`,
  run: ['sudo', 'sh', '-c', 'umask 022 && cat >"$0"', path],
  input,
});

function launchdSteps({ name, awaitIdle }: Service, path: string): Step[] {
  const loaded = ['launchctl', 'print', `system/${name}`];
  const stop = { title: `Stop ${name}`, run: ['sudo', 'launchctl', 'unload', path] };
  return [
    ...(awaitIdle ? [] : [{ ...stop, unless: ['sh', '-c', '! "$@"', '-', ...loaded] }]),
    { title: `Start ${name}`, run: ['sudo', 'launchctl', 'bootstrap', 'system', path], unless: loaded },
  ];
}

// Beside the program, not around it: GitHub's updater needs exactly one process whose command line names runsvc.sh.
const KEEP_AWAKE = ['/bin/sh', '-c', '/usr/bin/caffeinate -is -w $$ & exec "$@"', 'slipway'];

function propertyList({ name, account, command, cwd, env, log }: Service): string {
  const string = (text: string) => `<string>${escapeMarkup(text)}</string>`;
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>UserName</key>${string(account)}
  <key>ProgramArguments</key><array>${[...KEEP_AWAKE, ...command].map(string).join('')}</array>
  <key>WorkingDirectory</key>${string(cwd)}
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
  <key>ProcessType</key><string>Interactive</string>
  <key>SessionCreate</key><true/>
  <key>KeepAlive</key><true/>
</dict>
</plist>
`;
}

function systemdSteps({ name, awaitIdle }: Service): Step[] {
  const systemctl = (title: string, ...args: string[]) => ({ title, run: ['sudo', 'systemctl', ...args] });
  return [
    systemctl('Reload systemd', 'daemon-reload'),
    systemctl(`Start ${name} at boot`, 'enable', name),
    systemctl(`Start ${name}`, awaitIdle ? 'start' : 'restart', name),
  ];
}

function unit({ name, account, command, cwd, env }: Service): string {
  // systemd expands % in every setting, and $ in a command.
  const literal = (text: string) => text.replaceAll('%', '%%');
  const word = (text: string) => JSON.stringify(literal(text));
  const variables = Object.entries(env).map(([key, value]) => word(`${key}=${value}`));
  return `[Unit]
Description=${name}
Wants=network-online.target
After=network-online.target

[Service]
User=${account}
ExecStart=${command.map((text) => word(text.replaceAll('$', '$$$$'))).join(' ')}
WorkingDirectory=${literal(cwd)}
Environment=${variables.join(' ')}
Restart=always
RestartSec=10
KillMode=mixed

[Install]
WantedBy=multi-user.target
`;
}
