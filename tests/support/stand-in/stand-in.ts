import { resolve } from 'node:path';
import { Hono } from 'hono';
import { nodeAction } from '../../../src/local/actions/process.ts';
import { startStandIn } from '../../../src/local/stand-in.ts';
import { APP } from '../../../src/local/state/state.ts';
import { faultyActions } from './actions-faults.ts';
import { attachments } from './attachments.ts';
import { repositoryCi } from './ci.ts';
import { controlsFor } from './controls.ts';
import { diceFor, faultsFor, SWITCHES_OFF } from './faults.ts';
import { manifestFlow } from './manifest.ts';
import { mergeQueue } from './merge-queue.ts';
import { TEST_ROUTES } from './routes.ts';

const DIES_WITHIN_MS = 2000;

/**
 * The stand-in, with faults to switch on and controls for what no API does.
 *
 * @param options.faults laid over `SWITCHES_OFF`, and open to change later as `faults`
 * @param options.execute carries out a job in place of `node <actionBundle>`
 */
export async function startTestStandIn({ actionBundle, faults, timeScale = 1, ...options }) {
  const switches = { ...SWITCHES_OFF, ...faults };
  const dice = diceFor(switches);
  const execute = options.execute ?? nodeAction(resolve(actionBundle));
  const attached = attachments();
  const ci = repositoryCi();
  const queue = mergeQueue();

  const standIn = await startStandIn({
    ...options,
    timeScale,
    faults: faultsFor(switches, dice, timeScale),
    extraRoutes: { ...attached.routes, ...faultyActions(switches), ...TEST_ROUTES, ...ci.routes, ...queue.routes },
    extraPages: (state) => new Hono().route('/', attached.pages(state)).route('/', manifestFlow(state)),
    execute(env, control) {
      const kill = () => controls.runner.kill(Number(env.GITHUB_RUN_ID));
      if (dice.strikes('killRunner')) setTimeout(kill, dice.roll('killAfter') * DIES_WITHIN_MS).unref();
      return execute(env, control);
    },
  });
  const { url, registration, events } = standIn.state;
  const controls = controlsFor(standIn.state, standIn.runner, options.slots);
  events.setMaxListeners(Infinity);
  const { state } = standIn;
  const announce = state.announce.bind(state);
  state.announce = (route, sender, repoId, payload) => {
    announce(route, sender, repoId, payload);
    ci.hear(state, route, state.db.repos.find(repoId), payload);
    void queue.wake(state);
  };

  return {
    ...standIn,
    ...controls,
    apiUrl: url,
    serverUrl: url,
    tokens: registration.tokens,
    faults: switches,
    attach: (file) => url + attached.attach(file),
    ciIdle: ci.idle,
    mergeQueue: queue.controlsFor(state),
    async close() {
      await Promise.all([ci.close(), queue.close()]);
      await standIn.close();
    },
    /** Registering from a manifest replaces the key and the secret. */
    get app() {
      const { privateKey, webhookSecret } = registration;
      return { id: APP.id, slug: APP.slug, installationId: APP.installationId, privateKey, webhookSecret };
    },
    /** Returns a function that stops the listening. */
    onExchange(listener) {
      events.on('exchange', listener);
      return () => void events.off('exchange', listener);
    },
  };
}
