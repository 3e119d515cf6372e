import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';

/** The pinned Claude Code program. Install scripts do not run, so it is taken from its platform package. */
export const CLAUDE_BINARY = join(
  dirname(
    createRequire(import.meta.url).resolve(
      `@anthropic-ai/claude-code-${process.platform}-${process.arch}/package.json`,
    ),
  ),
  'claude',
);

export const useTool = (name, input) => ({ block: { type: 'tool_use', name, input } });
export const bash = (command) => useTool('Bash', { command });
export const answer = (value) => useTool('StructuredOutput', value);
export const say = (text) => ({ block: { type: 'text', text } });
export const refuse = (status, type, { message = type, headers = {} } = {}) => ({
  status,
  headers,
  error: { type, message },
});
/** Never replies. */
export const hang = () => new Promise(() => {});

/** A script that gives these replies, one a turn, in each conversation. */
export const inTurns =
  (...replies) =>
  ({ turn }) =>
    replies[turn] ?? say('Done.');

/**
 * Anthropic's Messages API on loopback. `script(request)` returns a reply from above, to which it may add `usage` or `stopReason`.
 * A request has `turn` (from 0), `system`, `prompt`, `tools` (names), `results` (of tools, as text), `images`,
 * `fixedBytes` (system prompt and tools), `headers` and `body`.
 */
export async function startModelServer(script) {
  const requests = [];
  const server = createServer((incoming, response) => {
    if (new URL(incoming.url, 'http://localhost').pathname !== '/v1/messages')
      return void response.writeHead(404).end();
    json(incoming)
      .then(async (body) => {
        const request = describe(body, incoming.headers);
        requests.push(request);
        send(response, await script(request), body.model, requests.length);
      })
      .catch((error) => send(response, refuse(400, 'invalid_request_error', { message: String(error) })));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const textOf = (content) =>
  blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join('\n');

function describe(body, headers) {
  const { system, messages, tools = [] } = body;
  const fromUser = messages.filter(({ role }) => role === 'user').flatMap(({ content }) => blocksOf(content));
  return {
    turn: messages.filter(({ role }) => role === 'assistant').length,
    system: textOf(system),
    prompt: textOf(fromUser),
    tools: tools.map(({ name }) => name),
    results: fromUser.filter(({ type }) => type === 'tool_result').map(({ content }) => textOf(content)),
    images: fromUser.filter(({ type }) => type === 'image').map(({ source }) => source),
    fixedBytes: Buffer.byteLength(JSON.stringify([system, tools])),
    headers,
    body,
  };
}

function send(response, { block, usage, stopReason, status, headers, error }, model, serial) {
  if (error) {
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    return void response.end(JSON.stringify({ type: 'error', error }));
  }
  const isTool = block.type === 'tool_use';
  const tokens = { input_tokens: 1000, output_tokens: 100, ...usage };
  const events = {
    message_start: {
      message: { id: `msg_${serial}`, type: 'message', role: 'assistant', model, content: [], usage: tokens },
    },
    content_block_start: {
      index: 0,
      content_block: isTool ? { ...block, id: `toolu_${serial}`, input: {} } : { ...block, text: '' },
    },
    content_block_delta: {
      index: 0,
      delta: isTool
        ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
        : { type: 'text_delta', text: block.text },
    },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: stopReason ?? (isTool ? 'tool_use' : 'end_turn') }, usage: tokens },
    message_stop: {},
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(
    Object.entries(events)
      .map(([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
      .join(''),
  );
}
