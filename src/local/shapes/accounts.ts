import { PEOPLE, type Dated, type Login, type Repo } from '../state/records.ts';
import { APP, CI_APP, fullNameOf, OWNER, type StandInState } from '../state/state.ts';

const LOGINS: Login[] = [...PEOPLE, APP.login, 'github-actions[bot]'];
export const findLogin = (name: string) => LOGINS.find((login) => login === name.toLowerCase());
export const accountId = (login: Login) => LOGINS.indexOf(login) + 1;
export const isBot = (login: Login) => login.includes('bot');

/** `linked(url, 'forks keys')` is `{ forks_url, keys_url }`: links that GitHub's schemas require. */
export const linked = (url: string, names: string) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${url}/${name}`]));

export const identified = (kind: string, id: number) => ({ id, node_id: `${kind}_${id}` });
export const dated = (kind: string, row: Dated) => ({
  ...identified(kind, row.id),
  created_at: row.createdAt,
  updated_at: row.updatedAt,
});

/** A repository's addresses in the API and on the web. */
export function urlsOf(standIn: StandInState, repoId: number) {
  const name = fullNameOf(standIn.db.repos.get(repoId));
  return { api: `${standIn.url}/repos/${name}`, web: `${standIn.url}/${name}` };
}

export function userShape(standIn: StandInState, login: Login) {
  const name = encodeURIComponent(login);
  const url = `${standIn.url}/users/${name}`;
  return {
    ...identified('U', accountId(login)),
    ...linked(url, 'avatar events followers following gists organizations received_events repos starred subscriptions'),
    login,
    type: isBot(login) ? 'Bot' : 'User',
    url,
    html_url: `${standIn.url}/${name}`,
    gravatar_id: '',
    site_admin: false,
  };
}

const ASSOCIATIONS: Partial<Record<Login, string>> = { owner: 'OWNER', writer: 'COLLABORATOR', reader: 'COLLABORATOR' };
export const authorFields = (standIn: StandInState, login: Login) => ({
  user: userShape(standIn, login),
  author_association: ASSOCIATIONS[login] ?? 'NONE',
});

export const appOf = (login: Login) => (login === APP.login ? APP : CI_APP);

export function appShape(standIn: StandInState, login: Login = APP.login) {
  const { id, slug } = appOf(login);
  const { permissions, events } = login === APP.login ? standIn.registration : { permissions: {}, events: [] };
  const url = `${standIn.url}/apps/${slug}`;
  return {
    ...dated('A', { ...standIn.registration, id }),
    slug,
    name: slug,
    owner: userShape(standIn, OWNER),
    description: null,
    external_url: url,
    html_url: url,
    permissions,
    events,
  };
}

export function installationShape(standIn: StandInState) {
  const { permissions, events, installation, updatedAt } = standIn.registration;
  const account = userShape(standIn, OWNER);
  const suspended = installation === 'suspended';
  return {
    ...dated('I', { ...standIn.registration, id: APP.installationId }),
    app_id: APP.id,
    app_slug: APP.slug,
    account,
    target_id: account.id,
    target_type: 'User',
    repository_selection: 'all',
    single_file_name: null,
    access_tokens_url: `${standIn.url}/app/installations/${APP.installationId}/access_tokens`,
    repositories_url: `${standIn.url}/installation/repositories`,
    html_url: `${standIn.url}/settings/installations/${APP.installationId}`,
    permissions,
    events,
    suspended_at: suspended ? updatedAt : null,
    suspended_by: suspended ? account : null,
  };
}

export const allSetTo = <T>(value: T, names: string) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

const REPO_LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`;

const REPO_CONSTANTS = {
  ...allSetTo(0, 'forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count'),
  ...allSetTo(0, 'network_count subscribers_count'),
  ...allSetTo(
    false,
    'fork archived disabled is_template has_downloads has_projects has_wiki has_pages has_discussions',
  ),
  ...allSetTo(null, 'description homepage language license mirror_url'),
  has_issues: true,
  topics: [],
};

export function repoShape(standIn: StandInState, repo: Repo) {
  const { api, web } = urlsOf(standIn, repo.id);
  return {
    ...dated('R', repo),
    ...REPO_CONSTANTS,
    ...linked(api, REPO_LINKS),
    ...allSetTo(`${web}.git`, 'clone_url git_url ssh_url svn_url'),
    name: repo.name,
    full_name: fullNameOf(repo),
    owner: userShape(standIn, OWNER),
    private: repo.private,
    visibility: repo.private ? 'private' : 'public',
    default_branch: repo.defaultBranch,
    pushed_at: repo.pushedAt,
    url: api,
    html_url: web,
  };
}
