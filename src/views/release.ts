import { landedContracts, pullOf } from '../pipeline/ledger.ts';
import { preshipKey } from '../pipeline/tasks/ship.ts';
import { inert, reviewed, text } from './escape.ts';
import { room } from './links.ts';
import { blocks, bullets } from './markdown.ts';
import { pullTitle } from './pull.ts';
import type { Scene } from './scene.ts';

export function releaseNotes(scene: Scene, version: string): { name: string; body: string } {
  const { ledger } = scene;
  const pull = pullOf(ledger)?.id;
  const notes = ledger.evidence.get(preshipKey(scene))?.releaseNotes;
  return {
    name: `v${inert(version)}: ${pullTitle(scene)}`,
    body: blocks(
      notes
        ? reviewed(notes)
        : bullets(
            room(scene, 20_000),
            landedContracts(ledger).map(({ title }) => text(title)),
          ),
      `From #${ledger.issue}${pull ? `, in #${pull}` : ''}.`,
    ),
  };
}
