import { z } from 'zod';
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
  description: z.string().max(100).nullable().default(null),
});

export const findLabel = ({ site, repo }: RepoCall, name: string) =>
  site.db.labels.where('repoId', repo.id).find((label) => label.name.toLowerCase() === name.toLowerCase());

const defineLabel = ({ site, repo }: RepoCall, fields: unknown) =>
  site.db.labels.add({ ...parse(NewLabel, fields), repoId: repo.id });

function announceLabel({ site, actor }: RepoCall, issue: Issue, action: string, label: Label) {
  logEvent(site, issue, actor.login, action, { label: { name: label.name, color: label.color } });
  announceIssue(site, issue, action, actor.login, { label: labelShape(site, label) });
}

/** `first` runs once the labels are on and before they are announced. */
export function addLabels(call: RepoCall, issue: Issue, names: string[], first?: () => void) {
  const labels = new Set(names.map((name) => findLabel(call, name) ?? defineLabel(call, { name })));
  const added = [...labels].filter(({ id }) => !issue.labelIds.includes(id));
  if (added.length > 0) touch(call.site, issue, { labelIds: [...issue.labelIds, ...added.map(({ id }) => id)] });
  first?.();
  for (const label of added) announceLabel(call, issue, 'labeled', label);
}

export function removeLabel(call: RepoCall, issue: Issue, label: Label) {
  found(issue.labelIds.includes(label.id));
  touch(call.site, issue, { labelIds: issue.labelIds.filter((id) => id !== label.id) });
  announceLabel(call, issue, 'unlabeled', label);
}

const labelsOn = (call: RepoCall) => ok(topicShape(call.site, issueOf(call)).labels);

export const labelRoutes = inRepo({
  'GET /labels/{name}': [
    'issues:read',
    (call) => ok(labelShape(call.site, found(findLabel(call, call.param('name'))))),
  ],
  'POST /labels': [
    'issues:write',
    (call) => {
      const { name } = parse(NewLabel, call.body);
      if (findLabel(call, name)) throw invalid('Label', 'name already exists', 'name', 'already_exists');
      return created(labelShape(call.site, defineLabel(call, call.body)));
    },
  ],
  'POST /issues/{issue_number}/labels': [
    'issues:write',
    (call) => {
      addLabels(call, issueOf(call), parse(Additions, call.body));
      return labelsOn(call);
    },
  ],
  'DELETE /issues/{issue_number}/labels/{name}': [
    'issues:write',
    (call) => {
      removeLabel(call, issueOf(call), found(findLabel(call, call.param('name'))));
      return labelsOn(call);
    },
  ],
});
