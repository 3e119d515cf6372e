import { covers, isDocumentation, isLockfile, isManifestOrLockfile, isMedia, isPage } from '../../guards/paths.ts';
import { ROLES, type Role } from '../../schema/role.ts';
import { decoded } from './listing.ts';
import { differences, surveyAll, surveyTracked, type Difference, type Expectations, type Survey } from './survey.ts';
import type { Workspace } from './workspace.ts';

/** An agent's changes, and the workspace as it left it. */
export type AgentChanges = Awaited<ReturnType<typeof changesSince>>;

/** Which of the changes in a workspace are the agent's work. */
export async function changesSince(workspace: Workspace, role: Role, expected: Expectations, before: Survey) {
  await workspace.unlock();
  const after = await surveyAll(workspace, expected, before);
  const generated = await differences(workspace, workspace.tree, before.tree);
  const edits = await differences(workspace, before.tree, after.tree);
  const changes =
    ROLES[role].concern === 'docs' ? writtenByHand(edits, generated) : [...delivered(generated, expected), ...edits];
  return { changes, survey: after };
}

/** What the project's own commands left is work only if the contract asks for that very file, or for a lockfile's folder. */
const delivered = (generated: Difference[], { deliverables }: Expectations) =>
  generated.filter(({ path }) => {
    const file = decoded(path);
    return deliverables.some((named) => covers(named, file) && (isLockfile(file) || covers(file, named)));
  });

/** Running the build again, or `npm version`, rewrites generated files, which the doc writer may not change. */
function writtenByHand(edits: Difference[], generated: Difference[]) {
  const isWritten = (path: string) =>
    isDocumentation(path, []) || isPage(path) || isMedia(path) || (isManifestOrLockfile(path) && !isLockfile(path));
  const output = new Set(generated.map(({ path }) => path).filter((path) => !isWritten(path)));
  return edits.filter(({ path }) => !output.has(path));
}

/** Tracked files that changed since `before`, other than those that the project's commands had already rewritten. */
export async function tamperedFiles(workspace: Workspace, before: Survey) {
  const after = await surveyTracked(workspace);
  const changed = await differences(workspace, before.tree, after.tree);
  if (changed.length === 0) return [];
  const rewritten = new Set((await differences(workspace, workspace.tree, before.tree)).map(({ path }) => path));
  return changed.filter(({ path }) => !rewritten.has(path)).map(({ path }) => decoded(path));
}
