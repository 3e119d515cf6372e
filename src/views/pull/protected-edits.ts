import { code, codeBlock } from '../escape.ts';
import { artifactUrl, room } from '../links.ts';
import { blocks, fold, link, section, within } from '../markdown.ts';
import { taskName } from '../names.ts';
import type { Scene } from '../scene.ts';

const PATCH_BYTES = 4000;

/** Edits that agents made to protected paths. They never land, so a person may apply them. */
export function protectedEdits(scene: Scene): string {
  const { tasks, orders } = scene.ledger;
  const products = [...tasks.values()].flatMap((state) => state.products);
  const offers = products.flatMap(({ task, dropped, at }) => {
    if (!dropped?.patch) return [];
    const order = [...orders.values()].find((each) => each.task === task && each.closed?.at === at);
    // Part of a patch would not apply.
    const patch =
      Buffer.byteLength(dropped.patch) <= PATCH_BYTES
        ? fold('Patch, for <code>git apply</code>', codeBlock(dropped.patch, PATCH_BYTES, 'diff'))
        : `The patch is too long to show. It is in ${link("the run's artifact", artifactUrl(scene, order?.id))}.`;
    return [[dropped.patch, blocks(`From ${taskName(task)}: ${code(dropped.paths.join(', '))}`, patch)] as const];
  });
  return section('Edits to protected paths, left for you', within(room(scene, 6000), [...new Map(offers).values()]));
}
