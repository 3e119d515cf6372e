import { landedContracts, pullOf } from '../pipeline/ledger/ledger.ts';
import { preshipOf } from '../pipeline/tasks/ship.ts';
import type { ViewContext } from './context.ts';
import { pullTitle } from './pull/description.ts';
import { inert, reviewed, text } from './text/escape.ts';
import { room } from './text/links.ts';
import { blocks, bullets } from './text/markdown.ts';

export function releaseNotes(context: ViewContext, version: string): { name: string; body: string } {
  const { ledger } = context;
  const pull = pullOf(ledger)?.id;
  const notes = preshipOf(context)?.releaseNotes;
  return {
    name: `v${inert(version)}: ${pullTitle(context)}`,
    body: blocks(
      notes
        ? reviewed(notes)
        : bullets(
            room(context, 20_000),
            landedContracts(ledger).map(({ title }) => text(title)),
          ),
      `From #${ledger.issue}${pull ? `, in #${pull}` : ''}.`,
    ),
  };
}
