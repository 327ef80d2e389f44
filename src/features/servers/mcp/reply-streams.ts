import type { FetchLike, RequestId, Transport } from '@modelcontextprotocol/client';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { limits } from '../../../platform/contract/limits.ts';
import { inSlices } from '../../../platform/system/slices.ts';
import { parseExactResult, withExactResult } from './exact-result.ts';
import { faultReply } from './faults.ts';

/** Watches what an HTTP server sends back, for what the SDK does not keep: its size, end, origin and long numbers. */
export class ReplyStreams {
  /** The exchange of each request that is being posted. */
  readonly #exchanges = new Map<RequestId, RequestId | undefined>();
  /** The exchange on whose stream each of the server's questions came. */
  readonly #origins = new Map<RequestId, RequestId>();
  #transport: Transport | undefined;

  attach(transport: Transport): void {
    this.#transport = transport;
    const send = transport.send.bind(transport);
    transport.send = async (message, options) => {
      if (!('method' in message && 'id' in message)) return send(message, options);
      // The SDK ignores this for a request that has had its reply.
      const onRequestStreamEnd = (): void => transport.onmessage?.(faultReply(message.id, 'streamEnded'));
      this.#exchanges.set(message.id, options?.relatedRequestId);
      await send(message, { onRequestStreamEnd, ...options }).finally(() => this.#exchanges.delete(message.id));
    };
  }

  originOf(question: RequestId): RequestId | undefined {
    const origin = this.#origins.get(question);
    this.#origins.delete(question);
    return origin;
  }

  readonly fetch: FetchLike = async (url, init) => {
    const response = await fetch(url, init);
    if (!response.body || (response.status >= 300 && response.status < 400)) return response;
    const id: RequestId | undefined =
      typeof init?.body === 'string' && init.body.startsWith('{') ? JSON.parse(init.body).id : undefined;
    const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
    const decoder = new TextDecoder();
    const exchange = id === undefined ? undefined : this.#exchanges.get(id);
    let size = 0;
    let output: TransformStreamDefaultController<Uint8Array>;
    const passOn = (text: string): void => output.enqueue(Buffer.from(text));
    const events = createParser({
      onEvent: (event) => {
        size = 0;
        if (exchange !== undefined) this.#noteQuestion(event.data, exchange);
        passOn(eventText({ ...event, data: withExactResult(event.data) }));
      },
      onRetry: (milliseconds) => passOn(`retry: ${milliseconds}\n`),
      onComment: () => {
        size = 0;
      },
    });
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      start: (controller) => {
        output = controller;
      },
      transform: (chunk) => {
        size += chunk.length;
        if (size > limits.resultBytes) {
          if (id !== undefined) this.#transport?.onmessage?.(faultReply(id, 'tooLarge'));
          throw new Error('The server sent too large a message.');
        }
        if (isStream) events.feed(decoder.decode(chunk, { stream: true }));
        else output.enqueue(chunk);
      },
    });
    const watched = new Response(response.body.pipeThrough(watcher), response);
    return Object.assign(watched, { json: async () => inSlices(parseExactResult(await watched.text())) });
  };

  #noteQuestion(data: string, exchange: RequestId): void {
    if (!data.includes('elicitation')) return;
    try {
      const { id, method } = JSON.parse(data);
      if (method === 'elicitation/create') this.#origins.set(id, exchange);
    } catch {
      // The SDK reads the same event, and reports what is wrong with it.
    }
  }
}

function eventText({ id, event, data }: EventSourceMessage): string {
  const head = (id === undefined ? '' : `id: ${id}\n`) + (event === undefined ? '' : `event: ${event}\n`);
  return `${head}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}
