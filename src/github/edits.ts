import { z } from 'zod';
import type { Api } from './api.ts';
import { maybe, Text, Time, type User } from './fields.ts';
import type { RepositoryInfo } from './repositories.ts';

const QUERY = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      title body createdAt author { login __typename }
      lastEditedAt editor { login __typename }
      userContentEdits(first: 100) { nodes { editedAt editor { login __typename } } }
      timelineItems(last: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
        nodes { ... on RenamedTitleEvent { createdAt actor { login __typename } } }
      }
    }
  }
}`;

const Actor = z
  .object({ login: z.string(), __typename: z.string() })
  .nullish()
  .transform((actor): User => ({ login: actor?.login ?? 'ghost', isBot: !actor || actor.__typename === 'Bot' }));

const EditedIssue = z.object({
  title: z.string(),
  body: Text,
  createdAt: Time,
  author: Actor,
  lastEditedAt: maybe(Time),
  editor: Actor,
  userContentEdits: maybe(z.object({ nodes: z.array(z.object({ editedAt: Time, editor: Actor })) })),
  timelineItems: z.object({ nodes: z.array(z.object({ createdAt: Time, actor: Actor })) }),
});
const Reply = z.object({ repository: z.object({ issue: EditedIssue }) });

function editsOf(issue: z.infer<typeof EditedIssue>): { at: string; by: User }[] {
  const revisions = (issue.userContentEdits?.nodes ?? []).map(({ editedAt, editor }) => ({ at: editedAt, by: editor }));
  // The history includes the text as it was first written, which is no edit.
  const original = revisions.findLast(({ at, by }) => at === issue.createdAt && by.login === issue.author.login);
  return [
    ...(issue.lastEditedAt ? [{ at: issue.lastEditedAt, by: issue.editor }] : []),
    ...revisions.filter((revision) => revision !== original),
    ...issue.timelineItems.nodes.map(({ createdAt, actor }) => ({ at: createdAt, by: actor })),
  ];
}

export const edits = (api: Api, { owner, name }: RepositoryInfo) => ({
  /** An issue's title and body, with who changed either and when. One query reads both, so no edit falls between. */
  async issueText(number: number) {
    const { issue } = (await api.graphql(QUERY, { owner, name, number }, Reply)).repository;
    return { title: issue.title, body: issue.body, edits: editsOf(issue) };
  },
});
