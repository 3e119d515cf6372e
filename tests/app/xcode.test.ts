import { expect, test } from 'vitest';
import { xcodeHold } from '../../src/app/xcode.ts';
import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { callsXcode, isOnlyXcode } from '../../src/toolchains/xcode.ts';
import { build } from '../pipeline/scripts.ts';
import { planOf, sprint } from '../simulation/world.ts';
import { testApp } from './harness.ts';

const CONFIG = '.github/slipway.yml';
const appIn = (folder) => [`${folder}App.xcodeproj/project.pbxproj`, `${folder}App/Main.swift`];
const APP = Object.fromEntries(appIn('').map((path) => [path, '\n']));

test.each([
  ['an Xcode project', APP, 'This repository is one'],
  ['a command that calls xcodebuild', { [CONFIG]: 'commands: { test: xcodebuild test }' }, '$ xcodebuild test'],
])('%s is held before any order, until other commands are set', async (_, files, cause) => {
  const { github, git, settle, ledger } = await testApp({ files });
  const state = async () => [waitsOf(await ledger(), 'hold'), (await ledger()).orders.size];
  const held = [[{ rule: 'environment', detail: expect.stringContaining(cause) }], 0];
  github.openIssue('/slipway prd A list');
  await settle();
  expect(await state()).toMatchObject(held);
  github.comment('owner', '/slipway retry');
  await settle();
  expect(await state()).toMatchObject(held);

  await git.publish({ ...files, [CONFIG]: 'commands: { test: swift test }' });
  github.comment('owner', '/slipway retry');
  await settle();
  expect(await state()).toEqual([[], 1]);
});

test.each([
  ['a job that only writes docs', APP, 'docs'],
  [
    'a job with no sandbox',
    { ...APP, [CONFIG]: '{ sandbox: { enabled: false }, commands: { build: xcodebuild } }' },
    'prd',
  ],
])('%s is not held', async (_, files, route) => {
  const { github, settle, ledger } = await testApp({ files });
  github.openIssue(`/slipway ${route} A list`);
  await settle();
  expect([waitsOf(await ledger(), 'hold'), (await ledger()).orders.size]).toEqual([[], 1]);
});

test('a sprint that is verified in the Simulator is held by itself', async () => {
  const { job } = await build({ plan: planOf(sprint(1)) });
  const { passNow } = await testApp();
  const task = { id: 'sprint:2', contract: sprint(2, { verify: ['xcrun simctl boot iPhone'] }) };
  expect(await xcodeHold(passNow(), job, [{ task }])).toMatchObject({
    task: 'sprint:2',
    detail: expect.stringContaining('/slipway replan'),
  });
});

test.each([
  [true, appIn('')],
  [true, [...appIn(''), 'Gemfile', 'Makefile', 'Packages/Kit/Package.swift']],
  [true, [...appIn('App/'), 'README.md', 'fastlane/helper.rb', 'release.sh']],
  [false, [...appIn(''), 'Package.swift']],
  [false, [...appIn('Example/'), 'Package.swift']],
  [false, [...appIn('ios/'), 'web/package.json']],
  [false, [...appIn('ios/'), 'index.html']],
  [false, ['.swiftpm/xcode/package.xcworkspace/contents.xcworkspacedata', 'main.swift']],
])('only Xcode can build it: %s, for %j', (expected, paths) => expect(isOnlyXcode(paths)).toBe(expected));

test.each([
  [true, 'set -o pipefail && CI=1 xcodebuild test | xcpretty'],
  [true, '/usr/bin/xcrun --sdk iphonesimulator simctl list'],
  [false, 'xcodebuild -version; xcrun swift test'],
  [false, 'grep -q xcodebuild README.md'],
])('it needs Xcode: %s, for %s', (expected, script) => expect(callsXcode(script)).toBe(expected));
