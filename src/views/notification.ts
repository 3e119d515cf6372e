import type { PersonWait } from '../pipeline/output/effects.ts';
import type { ViewContext } from './context.ts';
import { pullTitle } from './pull/description.ts';
import { personActionFor } from './sections/person-actions.ts';
import { statusLine } from './sections/status-line.ts';
import { inert } from './text/escape.ts';
import { diffUrl, issueUrl, pullUrl } from './text/links.ts';
import { dotted } from './text/markdown.ts';

type About = PersonWait | 'runner-offline' | 'shipped';

/** Slack's three escapes, which Mattermost reads too. Backticks could swallow the links that follow. */
const chat = (line: string) =>
  line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('`', "'");

/** Slack's link syntax, which Mattermost's incoming webhooks translate. */
const chatLink = (label: string, url: string | undefined) =>
  url && /^https?:\/\//.test(url) && `<${url.replace(/[\s<>|@`]/g, encodeURIComponent)}|${label}>`;

/** The body for a Slack or Mattermost incoming webhook. */
export function notification(context: ViewContext, about: About, previewUrl?: string): { text: string } {
  const repository = context.repoUrl.split('/').slice(-2).join('/');
  const pull = pullUrl(context);
  const links = dotted(
    pull ? chatLink('Pull request', pull) : chatLink('Issue', issueUrl(context)),
    chatLink('Diff', diffUrl(context)),
    chatLink('Preview', previewUrl),
  );
  const lines = [...headlineOf(context, about), `${repository}${statusLine(context, pullTitle(context))}`];
  return { text: [...lines.map(chat), links].join('\n') };
}

function headlineOf({ ledger, config }: ViewContext, about: About): string[] {
  if (about === 'runner-offline') return ['A run has been queued for 10 minutes: is the runner online?'];
  if (about === 'shipped')
    return ['Shipped', ...(config.notify.shipped ? [`Next: ${inert(config.notify.shipped, 500)}`] : [])];
  const title = personActionFor(ledger, about)?.title ?? '';
  return [about.kind === 'decision' ? `${title}: ${inert(about.question.text, 300)}` : title];
}
