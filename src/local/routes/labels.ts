import { z } from 'zod';
import { page } from '../api/lists.ts';
import { created, found, invalid, ok } from '../api/reply.ts';
import { inRepo, parse, type RepoCall } from '../api/route.ts';
import { announceIssue, logEvent, touch } from '../lifecycle.ts';
import { labelShape, topicShape } from '../shapes/issues.ts';
import type { Issue, Label } from '../state/records.ts';
import { issueOf } from './subjects.ts';

const Name = z.string().min(1).max(50);
export const LabelNames = z.array(z.union([Name, z.object({ name: Name }).transform(({ name }) => name)]));
const Additions = z.union([LabelNames, z.object({ labels: LabelNames }).transform(({ labels }) => labels)]);
const NewLabel = z.object({
  name: Name,
  color: z.hex().length(6).default('ededed'),
  description: z.string().max(100).nullable().default(''),
});

export const findLabel = ({ standIn, repo }: RepoCall, name: string) =>
  standIn.db.labels.where('repoId', repo.id).find((label) => label.name.toLowerCase() === name.toLowerCase());

const defineLabel = ({ standIn, repo }: RepoCall, fields: unknown) =>
  standIn.db.labels.add({ ...parse(NewLabel, fields), repoId: repo.id });

function announceLabel({ standIn, actor }: RepoCall, issue: Issue, action: string, label: Label) {
  logEvent(standIn, issue, actor.login, action, { label: { name: label.name, color: label.color } });
  announceIssue(standIn, issue, action, actor.login, { label: labelShape(standIn, label) });
}

/** `first` runs once the labels are on and before they are announced. */
export function addLabels(call: RepoCall, issue: Issue, names: string[], first?: () => void) {
  const labels = new Set(names.map((name) => findLabel(call, name) ?? defineLabel(call, { name })));
  const added = [...labels].filter(({ id }) => !issue.labelIds.includes(id));
  if (added.length > 0) touch(call.standIn, issue, { labelIds: [...issue.labelIds, ...added.map(({ id }) => id)] });
  first?.();
  for (const label of added) announceLabel(call, issue, 'labeled', label);
}

function removeLabel(call: RepoCall, issue: Issue, label: Label) {
  found(issue.labelIds.includes(label.id));
  touch(call.standIn, issue, { labelIds: issue.labelIds.filter((id) => id !== label.id) });
  announceLabel(call, issue, 'unlabeled', label);
}

export function setLabels(call: RepoCall, issue: Issue, names: string[]) {
  const kept = names.map((name) => findLabel(call, name)?.id);
  for (const id of issue.labelIds) if (!kept.includes(id)) removeLabel(call, issue, call.standIn.db.labels.get(id));
  addLabels(call, issue, names);
}

const labelsOn = (call: RepoCall) => ok(topicShape(call.standIn, issueOf(call)).labels);

const relabel = (change: typeof setLabels) => (call: RepoCall) => {
  change(call, issueOf(call), parse(Additions, call.body));
  return labelsOn(call);
};

export const labelRoutes = inRepo({
  'GET /labels': [
    'issues:read',
    (call) => page(call, call.standIn.db.labels.where('repoId', call.repo.id), labelShape),
  ],
  'GET /labels/{name}': [
    'issues:read',
    (call) => ok(labelShape(call.standIn, found(findLabel(call, call.param('name'))))),
  ],
  'POST /labels': [
    'issues:write',
    (call) => {
      const { name } = parse(NewLabel, call.body);
      if (findLabel(call, name)) throw invalid('Label', 'name already exists', 'name', 'already_exists');
      return created(labelShape(call.standIn, defineLabel(call, call.body)));
    },
  ],
  'GET /issues/{issue_number}/labels': ['issues:read', labelsOn],
  'POST /issues/{issue_number}/labels': ['issues:write', relabel(addLabels)],
  'PUT /issues/{issue_number}/labels': ['issues:write', relabel(setLabels)],
  'DELETE /issues/{issue_number}/labels/{name}': [
    'issues:write',
    (call) => {
      removeLabel(call, issueOf(call), found(findLabel(call, call.param('name'))));
      return labelsOn(call);
    },
  ],
});
