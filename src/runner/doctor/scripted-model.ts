import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';

const Block = z.object({ type: z.string(), tool_use_id: z.string().optional(), content: z.unknown().optional() });
const Request = z.object({
  model: z.string(),
  messages: z.array(z.object({ content: z.union([z.string().transform(() => []), z.array(Block)]) })),
});

export interface ToolCall {
  name: string;
  input: unknown;
}

/** Anthropic's Messages API on loopback. It makes these calls one by one, and keeps what each gave. */
export async function startScriptedModel(calls: ToolCall[]) {
  const results: string[] = [];
  function reply({ model, messages }: z.infer<typeof Request>) {
    for (const { tool_use_id: id, content } of messages.flatMap((message) => message.content))
      if (id)
        results[Number(id.replace('toolu_', ''))] = typeof content === 'string' ? content : JSON.stringify(content);
    return eventsOf(model, results.length, calls[results.length] ?? { name: 'StructuredOutput', input: {} });
  }
  const server = createServer((request, response) => {
    if (request.url?.split('?')[0] !== '/v1/messages') return void response.writeHead(404).end();
    json(request)
      .then((body) => reply(Request.parse(body)))
      .then(
        (events) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events),
        () => response.writeHead(400).end(),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, results, close: () => server.close().closeAllConnections() };
}

function eventsOf(model: string, turn: number, { name, input }: ToolCall) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = {
    message_start: { message: { id: `msg_${turn}`, type: 'message', role: 'assistant', model, content: [], usage } },
    content_block_start: { index: 0, content_block: { type: 'tool_use', id: `toolu_${turn}`, name, input: {} } },
    content_block_delta: { index: 0, delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) } },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: 'tool_use' }, usage },
    message_stop: {},
  };
  return Object.entries(events)
    .map(([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
    .join('');
}
