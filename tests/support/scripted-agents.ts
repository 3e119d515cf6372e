import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { HONEST_ANSWERS, HONEST_WORK } from './scripted-agent-honest.ts';

const PROGRAM = fileURLToPath(new URL('scripted-agent-program.js', import.meta.url));

/** Writes a map of paths to contents. `null` deletes. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path), { force: true });
    else writeFileSync(join(root, path), content);
  }
}

/**
 * One call of an agent: the fields of the engine's input (`role`, `prompt`, `sprint`, `attempt`, `findings`…),
 * its workspace, and the means to act there.
 */
class Turn extends EventEmitter {
  costUsd = 0.1;
  /** Whether the agent's process is still waiting for the script. */
  isRunning = true;
  #response;
  #honestly;

  constructor(fields, honestly) {
    super();
    Object.assign(this, fields);
    this.#honestly = honestly;
  }

  /** Does the role's honest work. */
  honestly() {
    this.#honestly(this);
  }

  read(path) {
    const file = join(this.workspace, path);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  }

  write(files) {
    writeFiles(this.workspace, files);
  }

  edit(path, from, to) {
    this.write({ [path]: this.read(path).replace(from, to) });
  }

  /** Runs a command in the agent's own process tree and sandbox. Resolves to `{ code, output }`. */
  async run(command) {
    this.#response.end(JSON.stringify({ turn: this.number, run: command }));
    return (await once(this, 'ran'))[0];
  }

  /** Ends the agent with exactly this output, in place of an answer. */
  exit(code, output = '') {
    if (this.isRunning) this.#response.end(JSON.stringify({ code, output }));
    this.isRunning = false;
  }

  /** Never answers. */
  hang() {
    return new Promise(() => {});
  }

  attach(response) {
    this.#response = response;
    response.on('close', () => (this.isRunning &&= response.writableEnded));
  }
}

const fits = (turn, role, fields = {}) =>
  (!role || turn.role === role) && Object.entries(fields).every(([name, value]) => turn[name] === value);

/**
 * Plays every role. A script is a function of a `Turn`. It does the work in place of the honest agent (which
 * `turn.honestly()` calls), and what it returns is laid over the honest answer. A list of scripts is played one
 * per call, and then the role is honest. An object is an answer's fields, after honest work.
 */
export class ScriptedAgents {
  /** Mistakes in the scripts themselves. */
  errors = [];
  #turns = [];
  #scripts = {};
  #holds = [];

  #setting;
  #server = createServer((request, response) => void this.#hear(request, response).catch((e) => this.errors.push(e)));

  static async start({ scripts, ...setting }) {
    const agents = new ScriptedAgents();
    agents.#setting = setting;
    agents.script(scripts);
    await once(agents.#server.listen(0, '127.0.0.1'), 'listening');
    return agents;
  }

  get host() {
    return `127.0.0.1:${this.#server.address().port}`;
  }

  engine(sandboxed) {
    return { command: [process.execPath, PROGRAM, `http://${this.host}/`, sandboxed ? 'sandboxed' : 'open'] };
  }

  /** Replaces these roles' scripts. `undefined` makes a role honest again. */
  script(scripts = {}) {
    for (const [role, script] of Object.entries(scripts)) {
      this.#scripts[role] = Array.isArray(script) ? [...script] : script;
    }
  }

  /** The calls so far, oldest first: `turns('builder', { sprint: 2 })`. */
  turns(role, fields) {
    return this.#turns.filter((turn) => fits(turn, role, fields));
  }

  /** Keeps matching calls from starting their work until `release()`. `turns` are those that it has caught. */
  hold(role, fields) {
    const hold = { turns: [], catches: (turn) => fits(turn, role, fields) };
    hold.released = new Promise((resolve) => (hold.release = resolve));
    this.#holds.push(hold);
    return hold;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #hear(request, response) {
    const { task, workspace, turn: number = this.#turns.length, ran } = await json(request);

    const honestly = (turn) => HONEST_WORK[turn.role]?.(turn, this.#setting);
    const turn = (this.#turns[number] ??= new Turn({ ...task, workspace, number }, honestly));
    turn.attach(response);
    if (ran) turn.emit('ran', ran);
    else await this.#play(turn);
  }

  async #play(turn) {
    const holds = this.#holds.filter((hold) => hold.catches(turn));
    for (const hold of holds) hold.turns.push(turn);
    await Promise.all(holds.map((hold) => hold.released));
    if (!turn.isRunning) return;

    const scripted = this.#scripts[turn.role];
    const script = Array.isArray(scripted) ? scripted.shift() : scripted;
    if (typeof script !== 'function') turn.honestly();
    const fields = typeof script === 'function' ? await script(turn) : script;
    turn.answer = { ...HONEST_ANSWERS[turn.role](turn, this.#setting), ...fields };

    turn.exit(0, `${JSON.stringify({ answer: turn.answer, costUsd: turn.costUsd })}\n`);
  }
}
