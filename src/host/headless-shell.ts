import type { Step } from './steps.ts';
import type { System } from './system.ts';

/** The build of Chrome for Testing that the pinned puppeteer-core names. */
export const HEADLESS_SHELL_VERSION = '148.0.7778.97';

const PROGRAM = 'chrome-headless-shell';
const DOWNLOADS = 'https://storage.googleapis.com/chrome-for-testing-public';
const PLATFORMS: Record<System, Record<string, string>> = {
  macOS: { arm64: 'mac-arm64', x64: 'mac-x64' },
  Linux: { x64: 'linux64' },
};

// Renamed into place, so that a folder with the version's name is always whole.
const UNPACK =
  'umask 022 && rm -rf "$0.new" && mkdir -p "$0.new" && cat >"$0.new/zip" && unzip -q "$0.new/zip" -d "$0.new" && ' +
  'rm -rf "$0" && mv "$0.new/$1" "$0" && rm -rf "$0.new"';
// Only once it starts, since runners prefer it to any other browser.
const LINK = '"$0" --version && ln -sf "$0" "$1.new" && mv -f "$1.new" "$1"';

/** Installs the browser in `folder`, beside the versions that running orders may use. It has no build for Linux on ARM. */
export function headlessShellSteps(system: System, arch: string, folder: string, downloads = DOWNLOADS): Step[] {
  const platform = PLATFORMS[system][arch];
  if (!platform) return [];
  const name = `${PROGRAM}-${platform}`;
  const url = `${downloads}/${HEADLESS_SHELL_VERSION}/${platform}/${name}.zip`;
  const versioned = `${folder}/${HEADLESS_SHELL_VERSION}-${platform}`;
  const [program, link] = [`${versioned}/${PROGRAM}`, `${folder}/${PROGRAM}`];
  const libraries = 'Install the libraries that it needs: `sudo apt install chromium` brings them.';
  return [
    {
      title: `Unpack ${PROGRAM} ${HEADLESS_SHELL_VERSION}`,
      run: ['sh', '-c', UNPACK, versioned, name],
      input: { name: url, fetch: () => download(url) },
      unless: ['test', '-x', program],
      fix: 'The download may have been damaged, or the disk may be full.',
    },
    {
      title: `Check that it starts, and link it as ${link}`,
      run: ['sh', '-c', LINK, program, link],
      fix: system === 'Linux' ? libraries : `Update macOS, or delete ${versioned} to have it downloaded again.`,
    },
  ];
}

async function download(url: string): Promise<Uint8Array> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(`${url} could not be downloaded (${String(cause)}). Check the network, and try again.`, { cause });
  }
}
