import { APP } from '../../../src/local/state/state.ts';

const keyIn = (body) => decodeURIComponent(/<!-- slipway:(\S+) -->/.exec(body)?.[1] ?? '');

/** Slipway's comments on one job. Those that announce a gate or a standing approval are routine; a test reads the rest. */
export class Inbox {
  #job;
  #read = new Set();
  #isIgnored = false;

  constructor(job) {
    this.#job = job;
  }

  /** For scenarios in which nobody can say what will be posted. */
  ignore() {
    this.#isIgnored = true;
  }

  /** The text of the oldest unread comment, or of the one with this key. */
  async next(key) {
    const isWanted = (comment) => !key || comment.key === key;
    const { id, body } = await this.#job.until(async () => (await this.#unread()).find(isWanted));
    this.#read.add(id);
    return body.replaceAll(/<!--.*?-->/gs, '').trim();
  }

  async unexpected() {
    return this.#isIgnored ? [] : (await this.#unread()).map(({ body }) => body);
  }

  async #unread() {
    const comments = await this.#job.comments();
    const standing = this.#job.facts().flatMap(({ notice }, index) => {
      return notice?.about === 'standing-approval' ? [`notice:${index + 1}`] : [];
    });
    return comments
      .filter(({ id, user }) => user.login === APP.login && !this.#read.has(id))
      .map(({ id, body }) => ({ id, body, key: keyIn(body) }))
      .filter(({ key }) => !key.startsWith('gate:') && !standing.includes(key));
  }
}
