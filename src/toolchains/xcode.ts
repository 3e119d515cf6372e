import { posix } from 'node:path';
import { splitCommands, withoutVariables } from './common/effects.ts';
import { pathsNamed } from './common/names.ts';
import { fromToolchains } from './toolchains.ts';

export const XCODE_UNSUPPORTED =
  'Xcode and Simulator projects are not supported: `xcodebuild` and `simctl` cannot run in the sandbox.';

const CALL = /^\(?(\S*\/)?(xcrun\s+(-\S+\s+(\w+\s+)?)*)?(xcodebuild(?!\s+-version)|simctl)(\s|$)/;
/** Xcode keeps a workspace in `.swiftpm` for any Swift package that it opens. */
const PROJECT = /^(?!(?:.*\/)?(?:\.swiftpm|Pods|node_modules)\/)(.*?\.(?:xcodeproj|xcworkspace))\//;
const APPLE_SOURCE = /\.(swift|mm?)$/;
/** Apps have these for fastlane, for CocoaPods and to call `xcodebuild`. */
const APP_TOOLING = /(^|\/)(Gemfile|[Mm]akefile|fastlane\/.*|scripts\/.*)$|\.sh$/;
const MANIFEST = pathsNamed(fromToolchains(({ manifests }) => manifests));
const SOURCE = pathsNamed(['html', ...fromToolchains(({ extensions }) => extensions)].map((type) => `*.${type}`));

export const callsXcode = (script: string) =>
  splitCommands(script).some((command) => CALL.test(withoutVariables(command)));

export const xcodeProjects = (paths: string[]) => [...new Set(paths.flatMap((path) => PROJECT.exec(path)?.[1] ?? []))];

/** Whether these files are an Xcode project and nothing else: no package beside it, and no other code around it. */
export function isOnlyXcode(paths: string[]): boolean {
  const folders = xcodeProjects(paths).map((project) => posix.dirname(project));
  if (folders.length === 0 || !paths.some((path) => APPLE_SOURCE.test(path))) return false;
  const isInside = (path: string) => folders.some((folder) => folder === '.' || path.startsWith(`${folder}/`));
  const isOtherWork = (path: string) =>
    MANIFEST.test(path)
      ? !isInside(path) || folders.includes(posix.dirname(path))
      : !isInside(path) && SOURCE.test(path) && !APPLE_SOURCE.test(path);
  return !paths.some((path) => !APP_TOOLING.test(path) && isOtherWork(path));
}
