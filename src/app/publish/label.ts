import { WORKFLOW_PATH } from '../../schema/installed.ts';
import type { Pass } from '../site.ts';

/** The issue form can add only a label that exists, so a repository gets it as soon as it has the workflow. */
export class Label {
  #isDefined = false;
  #searched?: string;

  async ensure({ client, mirror, trunk }: Pass): Promise<void> {
    if (this.#isDefined || this.#searched === trunk) return;
    if ((await mirror.list(trunk, '.github/workflows')).includes(WORKFLOW_PATH)) {
      await client.defineLabel();
      this.#isDefined = true;
    }
    this.#searched = trunk;
  }
}
