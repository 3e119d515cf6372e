import type { Call } from '../pipeline/effects.ts';
import { inert } from './escape.ts';
import { diffUrl, issueUrl, pullUrl } from './links.ts';
import { dotted } from './markdown.ts';
import { needOf } from './needs.ts';
import { pullTitle } from './pull.ts';
import type { Scene } from './scene.ts';
import { statusLine } from './status-line.ts';

type About = Call | 'runner-offline' | 'shipped';

/** Slack's three escapes, which Mattermost reads too. Backticks could swallow the links that follow. */
const chat = (line: string) =>
  line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('`', "'");

/** Slack's link syntax, which Mattermost's incoming webhooks translate. */
const chatLink = (label: string, url: string | undefined) =>
  url && /^https?:\/\//.test(url) && `<${url.replace(/[\s<>|@`]/g, encodeURIComponent)}|${label}>`;

/** The body for a Slack or Mattermost incoming webhook. */
export function notification(scene: Scene, about: About, previewUrl?: string): { text: string } {
  const repository = scene.repoUrl.split('/').slice(-2).join('/');
  const pull = pullUrl(scene);
  const links = dotted(
    pull ? chatLink('Pull request', pull) : chatLink('Issue', issueUrl(scene)),
    chatLink('Diff', diffUrl(scene)),
    chatLink('Preview', previewUrl),
  );
  const lines = [...newsOf(scene, about), `${repository}${statusLine(scene, pullTitle(scene))}`];
  return { text: [...lines.map(chat), links].join('\n') };
}

function newsOf({ ledger, config }: Scene, about: About): string[] {
  if (about === 'runner-offline') return ['A run has been queued for 10 minutes: is the runner online?'];
  if (about === 'shipped')
    return ['Shipped', ...(config.notify.shipped ? [`Next: ${inert(config.notify.shipped, 500)}`] : [])];
  const title = needOf(ledger, about)?.title ?? '';
  return [about.kind === 'decision' ? `${title}: ${inert(about.question.text, 300)}` : title];
}
