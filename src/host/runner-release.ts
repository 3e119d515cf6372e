import { createHash } from 'node:crypto';
import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import type { System } from './system.ts';

const Release = z.object({
  assets: z.array(z.object({ name: z.string(), browser_download_url: z.url(), digest: z.string().nullish() })),
});

/** The newest release of GitHub's runner, as a tarball that matches its published checksum. */
export async function downloadRunner(apiUrl: string, system: System, arch: string): Promise<Uint8Array> {
  const { repos } = new Octokit({ baseUrl: apiUrl }).rest;
  const { assets } = Release.parse((await repos.getLatestRelease({ owner: 'actions', repo: 'runner' })).data);
  const wanted = new RegExp(`^actions-runner-${system === 'macOS' ? 'osx' : 'linux'}-${arch}-[\\d.]+\\.tar\\.gz$`);
  const asset = assets.find(({ name }) => wanted.test(name));
  if (!asset) throw new Error(`GitHub publishes no runner for ${system} on ${arch}. Use an arm64 or x64 host.`);

  const response = await fetch(asset.browser_download_url);
  if (!response.ok) throw new Error(`Downloading ${asset.name} gave HTTP ${response.status}. Try again.`);
  const tarball = new Uint8Array(await response.arrayBuffer());
  if (asset.digest !== `sha256:${createHash('sha256').update(tarball).digest('hex')}`) {
    throw new Error(`${asset.name} does not match its published checksum, and was not unpacked. Try again.`);
  }
  return tarball;
}
