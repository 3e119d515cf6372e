import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { strToU8, zipSync } from 'fflate';
import { PUPPETEER_REVISIONS } from 'puppeteer-core/internal/revisions.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { appService } from '../../src/host/app-service.ts';
import { HEADLESS_SHELL_VERSION, headlessShellSteps } from '../../src/host/headless-shell.ts';
import { homeOf } from '../../src/host/home.ts';
import { judgePower } from '../../src/host/power.ts';
import { accountSteps } from '../../src/host/runner-account.ts';
import { agentSteps, runnerSteps } from '../../src/host/runner-steps.ts';
import { serviceSteps } from '../../src/host/service.ts';
import { fakeHost } from './fake-host.ts';

const NAME = 'slipway.acme.shop.1';
const stepsFor = (system, arch = 'none') =>
  runnerSteps({
    system,
    arch,
    hostname: 'mini',
    account: 'slipway-runner',
    url: new URL('https://github.com/acme/shop'),
    count: 1,
    engines: ['claude'],
    actionArchive: '/opt/slipway-action/1.tar',
  }).filter(({ title }) => !title.startsWith('Install the Action'));

const argumentsIn = (plist) =>
  [.../<array>(.*)<\/array>/.exec(plist)[1].matchAll(/<string>(.*?)<\/string>/g)].map(([, word]) =>
    word.replaceAll(/&#(\d+);/g, (_, code) => String.fromCodePoint(code)),
  );

describe.each([
  [
    'macOS',
    '/Users/slipway-runner',
    `/Library/LaunchDaemons/${NAME}.plist`,
    'launchctl',
    ['dscl -create Password *', 'dscl -create IsHidden 1', 'pmset -c sleep 0 autorestart 1'],
  ],
  [
    'Linux',
    '/home/slipway-runner',
    `/etc/systemd/system/${NAME}.service`,
    'systemctl',
    ['usermod --lock slipway-runner'],
  ],
])('on %s', (system, home, file, manager, settings) => {
  function registered() {
    const host = fakeHost();
    host.write(`${home}/${NAME}/.runner`, '');
    host.write(`${home}/${NAME}/bin/runsvc.sh`, 'the start script');
    return host;
  }
  const interruptions = (log) => log.filter((line) => /^(npm|pgrep|launchctl|systemctl)/.test(line));

  test('an earlier installation is upgraded once its job ends, and is then left alone', async () => {
    const host = registered();
    const earlier = {
      shell: '/bin/zsh',
      authority: 'AuthenticationAuthority: ;ShadowHash;',
      loaded: '',
      busy: '',
      [file]: `${home}/${NAME}/bin/runsvc.sh ACTIONS_RUNNER_HOOK_JOB_STARTED`,
      '/opt/slipway/bin/claude': '#!/bin/sh\necho claude native binary not installed; exit 1',
    };
    for (const [path, text] of Object.entries(earlier)) host.write(path, text);

    const log = await host.perform(stepsFor(system));
    expect(interruptions(log)).toEqual([
      'npm install',
      'pgrep busy',
      'pgrep idle',
      `${manager} stop`,
      `${manager} start`,
    ]);
    expect(log).toEqual(expect.arrayContaining(settings));
    expect(host.read('shell')).toBe('/usr/bin/false\n');
    expect(host.read('authority') === undefined).toBe(system === 'macOS');
    expect(host.read(`${home}/${NAME}/runsvc.sh`)).toBe('the start script');
    expect(host.read(file)).toContain(`${home}/${NAME}/runsvc.sh`);

    expect(interruptions(await host.perform(stepsFor(system)))).toEqual([]);
  });

  test('a first installation stops nothing', async () => {
    expect(interruptions(await registered().perform(stepsFor(system)))).toEqual(['npm install', `${manager} start`]);
  });

  test("a new account of another name is locked, but a person's is refused untouched", async () => {
    const host = fakeHost();
    const steps = accountSteps(system, 'ada', '/home/ada');
    expect(await host.perform(steps)).toContainEqual(expect.stringMatching(/Password \*|--lock/));

    host.write('shell', '/bin/zsh\n');
    await expect(host.perform(steps)).rejects.toThrow('Choose another --account');
    expect([host.read('log'), host.read('shell')]).toEqual(['', '/bin/zsh\n']);
  });
});

test('an agent program that was installed but does not start fails the installation', async () => {
  const host = fakeHost();
  host.write('bin/npm', '#!/bin/sh\n');
  await expect(host.perform(agentSteps('claude', '/opt/slipway'))).rejects.toThrow('ignore-scripts');
});

test("on a Mac, caffeinate follows the service's own process, and is not taken for it by GitHub's updater", async () => {
  const host = fakeHost();
  host.write('caffeinate', '#!/bin/sh\necho "caffeinate $*"');
  host.write('runsvc.sh', '#!/bin/sh\necho "service $$"');
  const [{ input }] = serviceSteps('macOS', {
    name: 'a',
    account: 'b',
    command: [join(host.root, 'runsvc.sh')],
    cwd: '/',
    env: {},
    log: '/l',
  });
  const [program, ...args] = argumentsIn(input).map((word) =>
    word.replace('/usr/bin/caffeinate', join(host.root, 'caffeinate')),
  );
  const running = execa(program, args);
  expect((await running).stdout.split('\n').toSorted()).toEqual([
    `caffeinate -is -w ${running.pid}`,
    `service ${running.pid}`,
  ]);
});

test.each([
  ['/opt/homebrew/Cellar/node/26.7.0_1/bin', '/opt/homebrew/opt/node/bin'],
  ['/usr/local/Cellar/node@22/22.1.0/bin', '/usr/local/opt/node@22/bin'],
  ['/usr/bin', '/usr/bin'],
])("the App's service outlasts an upgrade of the Node in %s, and replaces a running one", async (folder, lasting) => {
  const host = fakeHost();
  host.write('loaded', '');
  const service = appService(homeOf({}), { execPath: `${folder}/node`, env: { PATH: `${folder}:/bin` } });
  expect(await host.perform(serviceSteps('macOS', service))).toEqual(['launchctl stop', 'launchctl start']);
  const plist = host.read('/Library/LaunchDaemons/slipway.app.plist');
  expect(argumentsIn(plist)).toContain(`${lasting}/node`);
  expect(plist).toContain(`<string>${lasting}:/bin</string>`);
});

test.each([
  [' displaysleep 10\n sleep 0\n autorestart 1', 'ok', 'does not sleep'],
  [' sleep                1 (sleep prevented by caffeinate, powerd)', 'ok', 'does not sleep'],
  [' disksleep 0\n Sleep On Power Button 1\n sleep 10 (sleep prevented by sharingd)', 'warn', 'after 10 min'],
  [' sleep 0\n autorestart          0', 'warn', 'power cut'],
  [' displaysleep 0', 'warn', 'does not say'],
])('doctor reads %j from pmset', (settings, status, detail) => {
  expect(judgePower(`Currently in use:\n${settings}`)).toMatchObject({
    status,
    detail: expect.stringContaining(detail),
  });
});

describe('the headless shell', () => {
  const FOLDER = '/opt/slipway/browser';
  const zipOf = (platform, script) =>
    zipSync({
      [`chrome-headless-shell-${platform}/chrome-headless-shell`]: [
        strToU8(`#!/bin/sh\n${script}`),
        { os: 3, attrs: 0o755 << 16 },
      ],
    });

  async function downloads(body) {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(body ? 200 : 404).end(body);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return { asked, url: `http://127.0.0.1:${server.address().port}` };
  }

  test("is the pinned puppeteer-core's, and is installed by the runner's account where Google builds one", () => {
    expect(HEADLESS_SHELL_VERSION).toBe(PUPPETEER_REVISIONS['chrome-headless-shell']);
    const linking = (system) =>
      stepsFor(system, 'arm64').find(({ run }) => run.includes(`${FOLDER}/chrome-headless-shell`));
    expect(linking('macOS').run.slice(0, 4)).toEqual(['sudo', '-H', '-u', 'slipway-runner']);
    expect(linking('Linux')).toBeUndefined();
  });

  test.each([
    ['macOS', 'arm64', 'mac-arm64'],
    ['macOS', 'x64', 'mac-x64'],
    ['Linux', 'x64', 'linux64'],
  ])('for %s on %s is downloaded once, and linked', async (system, arch, platform) => {
    const host = fakeHost();
    const { asked, url } = await downloads(zipOf(platform, 'echo 1'));
    await host.perform(headlessShellSteps(system, arch, FOLDER, url));
    await host.perform(headlessShellSteps(system, arch, FOLDER, url));
    expect(asked).toEqual([`/${HEADLESS_SHELL_VERSION}/${platform}/chrome-headless-shell-${platform}.zip`]);
    expect(readlinkSync(`${host.root}${FOLDER}/chrome-headless-shell`)).toBe(
      `${host.root}${FOLDER}/${HEADLESS_SHELL_VERSION}-${platform}/chrome-headless-shell`,
    );
  });

  test.each([
    ['is not found', undefined, 'HTTP 404'],
    ['is cut short', zipOf('linux64', 'echo 1').slice(0, 80), 'may have been damaged'],
    ['does not start', zipOf('linux64', 'exit 127'), 'Install the libraries'],
  ])('that %s does not replace the one in use', async (_, body, message) => {
    const host = fakeHost();
    host.write(`${FOLDER}/chrome-headless-shell`, 'in use');
    const { url } = await downloads(body);
    await expect(host.perform(headlessShellSteps('Linux', 'x64', FOLDER, url))).rejects.toThrow(message);
    expect(host.read(`${FOLDER}/chrome-headless-shell`)).toBe('in use');
  });
});
