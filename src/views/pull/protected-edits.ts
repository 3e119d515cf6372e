import { code, codeBlock } from '../escape.ts';
import { room } from '../links.ts';
import { blocks, fold, section, within } from '../markdown.ts';
import { taskName } from '../names.ts';
import type { Scene } from '../scene.ts';

const PATCH_BYTES = 6000;

/** Edits that agents made to protected paths. They never land, so a person may apply them. */
export function protectedEdits(scene: Scene): string {
  const space = room(scene, 8000);
  const offers = [...scene.ledger.tasks.values()]
    .flatMap(({ products }) => products)
    .flatMap(({ task, dropped }) => {
      if (!dropped?.patch) return [];
      const block = codeBlock(dropped.patch, PATCH_BYTES, 'diff');
      // A patch that was cut short or altered would not apply.
      const isWhole = block.includes(dropped.patch) && Buffer.byteLength(block) <= PATCH_BYTES;
      return blocks(
        `From ${taskName(task)}: ${code(dropped.paths.join(', '))}`,
        isWhole
          ? fold('Patch, for <code>git apply</code>', block)
          : `The patch cannot be shown whole. It is in ${space.rest}.`,
      );
    });
  return section('Edits to protected paths or the version, left for you', within(space, [...new Set(offers)]));
}
