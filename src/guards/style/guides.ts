import type { Snapshot } from '../../schema/change.ts';

const TEXT = String.raw`(?:\.(?:md|markdown|rst|adoc|txt))?$`;

/** GitHub looks in these folders, in this order, and minds no letter case. */
function communityFile(tree: Snapshot, name: string): string | undefined {
  const patterns = [String.raw`\.github/`, '', 'docs/'].map((folder) => new RegExp(`^${folder}${name}${TEXT}`, 'i'));
  const paths = [...tree.files.keys()];
  return patterns.flatMap((pattern) => paths.find((path) => pattern.test(path)) ?? [])[0];
}

export const contributionGuideOf = (tree: Snapshot) => communityFile(tree, 'contributing');
export const pullTemplateOf = (tree: Snapshot) => communityFile(tree, 'pull_request_template');
