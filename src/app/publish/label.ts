import { WORKFLOW_PATH } from '../../schema/installed.ts';
import type { Pass } from '../context.ts';

/** The issue form can add only a label that exists, so a repository gets it as soon as it has the workflow. */
export class Label {
  #isDefined = false;
  #searched?: string;

  async ensure({ client, mirror, defaultHead }: Pass): Promise<void> {
    if (this.#isDefined || this.#searched === defaultHead) return;
    if ((await mirror.list(defaultHead, '.github/workflows')).includes(WORKFLOW_PATH)) {
      await client.defineLabel();
      this.#isDefined = true;
    }
    this.#searched = defaultHead;
  }
}
