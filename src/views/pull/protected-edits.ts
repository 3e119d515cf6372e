import type { ViewContext } from '../context.ts';
import { codeBlock, codeSpan } from '../text/escape.ts';
import { room } from '../text/links.ts';
import { blocks, collapsed, section, within } from '../text/markdown.ts';
import { taskName } from '../text/names.ts';

const PATCH_BYTES = 6000;

/** Edits that agents made to protected paths. They never land, so a person may apply them. */
export function protectedEdits(context: ViewContext): string {
  const space = room(context, 8000);
  const offers = [...context.ledger.tasks.values()]
    .flatMap(({ products }) => products)
    .flatMap(({ task, dropped }) => {
      if (!dropped?.patch) return [];
      const block = codeBlock(dropped.patch, PATCH_BYTES, 'diff');
      // A patch that was cut short or altered would not apply.
      const isWhole = block.includes(dropped.patch) && Buffer.byteLength(block) <= PATCH_BYTES;
      return blocks(
        `From ${taskName(task)}: ${codeSpan(dropped.paths.join(', '))}`,
        isWhole
          ? collapsed('Patch, for <code>git apply</code>', block)
          : `The patch cannot be shown whole. It is in ${space.rest}.`,
      );
    });
  return section('Edits to protected paths or the version, left for you', within(space, [...new Set(offers)]));
}
