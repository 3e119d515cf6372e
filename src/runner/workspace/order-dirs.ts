import { mkdtempSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Order } from '../../schema/order.ts';
import { Launcher } from '../processes/launcher.ts';
import { requireProcessesHidden } from '../sandbox/canary.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { Services } from '../services/services.ts';
import type { RunContext } from '../start/run-context.ts';
import { Cache, remove } from './cache.ts';
import { settled } from './settled.ts';
import type { Store } from './store.ts';
import { Workspace } from './workspace.ts';

/** A workspace, the launcher that is confined to it, and the services that run beside it. */
export interface Checkout {
  workspace: Workspace;
  launcher: Launcher;
  services: Services;
}

/** Resets a checkout: the files of its commit, an empty home and temporary folder, and nothing running. */
export async function renew({ workspace, launcher, services }: Checkout) {
  await services.stop();
  for (const folder of [workspace.dir, launcher.paths.home, launcher.paths.tmp]) {
    await remove(folder);
    await mkdir(folder);
  }
  await launcher.sandbox.appleFolders.remove([launcher.paths.home]);
  await workspace.refill();
  await workspace.renewGit();
}

/** Everything that one order has on disk. Setting it up runs no code from the repository. */
export class OrderDirs {
  readonly runContext: RunContext;
  readonly cache: Cache;
  readonly root: string;
  /** Apart from the rest, because a socket's path may not be much over 100 characters. */
  readonly tmp: string;
  readonly #services: Services[] = [];
  #sandbox: Promise<Sandbox> | undefined;
  #ready: Promise<void> | undefined;

  constructor(runContext: RunContext) {
    this.runContext = runContext;
    this.cache = new Cache(runContext.env);
    this.root = this.cache.scratch();
    this.tmp = realpathSync(mkdtempSync('/tmp/slipway-'));
  }

  #openSandbox(order: Pick<Order, 'sandbox'>) {
    return (this.#sandbox ??= Sandbox.open(order.sandbox, this.runContext.env, this.cache, join(this.tmp, 'ports')));
  }

  async launcher(name: string, order: Pick<Order, 'sandbox'>, readable: string[] = []) {
    const [workspace, home] = [join(this.root, name, 'workspace'), join(this.root, name, 'home')];
    return new Launcher({ workspace, home, tmp: join(this.tmp, name), readable }, await this.#openSandbox(order));
  }

  /** A fresh checkout with a home of its own. The sandbox starts while git works. */
  async checkOut(name: string, order: Order, store: Store, commit: string, base = commit): Promise<Checkout> {
    const checkingOut = Workspace.checkOut(store, join(this.root, name), { commit, base, upstream: order.upstream });
    const starting = (this.#ready ??= this.#startSandbox(order));
    const [workspace] = await settled([checkingOut, starting]);
    const launcher = await this.launcher(name, order, [...workspace.readable, this.images]);
    const services = new Services(launcher, this.cache);
    this.#services.push(services);
    return { workspace, launcher, services };
  }

  async #startSandbox(order: Order) {
    const sandbox = await this.#openSandbox(order);
    if (!sandbox.enabled) return;
    await sandbox.start();
    await requireProcessesHidden(await this.launcher('canary', order), this.cache);
  }

  get images() {
    return join(this.root, 'images');
  }

  async clear() {
    for (const services of this.#services) await services.stop();
    await (await this.#sandbox?.catch(() => undefined))?.close();
    await Promise.all([remove(this.root), remove(this.tmp)]);
    await this.cache.prune();
  }
}
