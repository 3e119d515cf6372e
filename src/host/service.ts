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
  /** Whether installing it again may interrupt it. */
  restart: boolean;
}

export const serviceSteps = (system: System, service: Service): Step[] =>
  system === 'macOS' ? launchdSteps(service) : systemdSteps(service);

const fileOf = (system: System, name: string) =>
  system === 'macOS' ? `/Library/LaunchDaemons/${name}.plist` : `/etc/systemd/system/${name}.service`;

/** A running service keeps its environment. These steps stop one that was installed without a variable, once it is idle. */
export function stopStepsIfLacking(system: System, name: string, variable: string, awaitIdle: string[]): Step[] {
  const path = fileOf(system, name);
  const unless = ['sh', '-c', 'test ! -f "$0" || grep -q "$1" "$0"', path, variable];
  const stop = system === 'macOS' ? ['launchctl', 'unload', path] : ['systemctl', 'stop', name];
  return [
    { title: `If ${name} lacks ${variable}, wait until it is idle`, run: awaitIdle, unless },
    { title: 'Then stop it', run: ['sudo', ...stop], unless },
  ];
}

const writeAsRoot = (path: string, input: string): Step => ({
  title: `Write ${path}`,
  run: ['sudo', 'sh', '-c', 'umask 022 && cat >"$0"', path],
  input,
});

function launchdSteps(service: Service): Step[] {
  const { name, restart } = service;
  const path = fileOf('macOS', name);
  const loaded = ['launchctl', 'print', `system/${name}`];
  const stop = { title: `Stop ${name}`, run: ['sudo', 'launchctl', 'unload', path] };
  return [
    writeAsRoot(path, propertyList(service)),
    ...(restart ? [{ ...stop, unless: ['sh', '-c', '! "$@"', '-', ...loaded] }] : []),
    { title: `Start ${name}`, run: ['sudo', 'launchctl', 'bootstrap', 'system', path], unless: loaded },
  ];
}

function propertyList({ name, account, command, cwd, env, log }: Service): string {
  const string = (text: string) => `<string>${escapeMarkup(text)}</string>`;
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>UserName</key>${string(account)}
  <key>ProgramArguments</key><array>${command.map(string).join('')}</array>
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

function systemdSteps(service: Service): Step[] {
  const { name, restart } = service;
  const systemctl = (title: string, ...args: string[]) => ({ title, run: ['sudo', 'systemctl', ...args] });
  return [
    writeAsRoot(fileOf('Linux', name), unit(service)),
    systemctl('Reload systemd', 'daemon-reload'),
    systemctl(`Start ${name} at boot`, 'enable', name),
    systemctl(`Start ${name}`, restart ? 'restart' : 'start', name),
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
