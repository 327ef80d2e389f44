import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { hostOffline } from '../../../platform/address/contract/relay.ts';
import {
  carried,
  carriedReplyHeaders,
  carriedRequestHeaders,
  hostPaths,
} from '../../../platform/address/relay-wire.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { bearerOf } from '../../../platform/doors/http.ts';
import type { Host } from './host.ts';
import type { RelayLimits } from './limits.ts';

const apiTypes = /^(application\/json|text\/event-stream)(; ?charset=utf-8)?$/i;
/** Files that no browser runs. SVG, XML, HTML, CSS and scripts are not among them. */
const passiveTypes = /^(application\/pdf|image\/(png|jpeg|gif|webp)|text\/(plain|csv)(; ?charset=utf-8)?)$/i;

interface Carriage {
  host: Host;
  visitor: string;
  limits: RelayLimits;
}

/** Streams one request to a host and its reply back, each as fast as its reader takes it. */
export function carry(request: FastifyRequest, reply: FastifyReply, { host, visitor, limits }: Carriage): void {
  // A browser sends no such header when it opens a page or loads a script, so those never reach a host.
  if (!bearerOf(request)) throw new Refusal('unknown_link', "Send the link's token as a bearer token.");
  const { raw: body, headers, method, url } = request;
  const response = reply.raw;
  const declared = Number(headers['content-length'] ?? 0);
  if (declared > limits.bodyBytes) throw tooLarge(limits);

  const sent = carried(headers, carriedRequestHeaders);
  sent[':method'] = method;
  sent[':path'] = url.replace(/^.*?\/api\/v1\//, hostPaths.guestApi);
  sent['x-forwarded-for'] = visitor;
  const hasBody = declared > 0 || 'transfer-encoding' in headers;
  const stream = host.open(visitor, sent, hasBody);

  let settled = false;
  /** Refuses if nothing has been sent yet. Otherwise breaks off, so that part of a reply cannot pass for the whole. */
  function fail(refusal: Refusal): void {
    if (settled) return;
    settled = true;
    body.unpipe(stream);
    stream.unpipe(response);
    if (response.headersSent) response.destroy();
    else reply.send(refusal);
  }

  stream.on('response', (given) => {
    const status = given[':status'] ?? 0;
    if (settled) return;
    if (status < 200 || status > 599) return fail(hostOffline());
    response.writeHead(status, { ...reply.getHeaders(), ...harmless(given) } as OutgoingHttpHeaders);
    reply.hijack();
    // A short reply and its end then leave in one packet.
    response.cork();
    setImmediate(() => settled || response.uncork());
    stream.pipe(response, { end: false });
  });
  stream.on('end', () => {
    // A stream that was reset, or whose connection was lost, ends too.
    if (settled || stream.rstCode || stream.destroyed || !response.headersSent) return fail(hostOffline());
    settled = true;
    response.end();
  });
  stream.on('close', () => settled || fail(hostOffline()));
  // Silence is no fault while the host is at work: only while the guest owes a body, or is not reading.
  stream.setTimeout(limits.stallSeconds * 1000);
  stream.on('timeout', () => {
    if (body.complete && !response.writableNeedDrain) return;
    fail(new Refusal('too_slow', `Nothing arrived for ${limits.stallSeconds} seconds.`));
  });
  response.once('close', () => {
    settled = true;
    body.unpipe(stream);
    host.abandon(stream);
  });

  if (!hasBody) return;
  body.pipe(stream);
  let bytes = 0;
  body.on('data', ({ length }: Buffer) => {
    bytes += length;
    if (bytes > limits.bodyBytes) fail(tooLarge(limits));
  });
}

function tooLarge({ bodyBytes }: RelayLimits): Refusal {
  return new Refusal('too_large', `The relay carries at most ${bodyBytes / 1024 / 1024} MiB in a request.`);
}

/** What the relay will say under its own origin on a host's word. The length is left out, so the framing is ours. */
function harmless(given: IncomingHttpHeaders): OutgoingHttpHeaders {
  const headers = carried(given, carriedReplyHeaders);
  const { 'content-type': type = '', 'content-disposition': disposition = '' } = given;
  delete headers['content-length'];
  if (apiTypes.test(type) && !disposition) return headers;
  headers['content-type'] = passiveTypes.test(type) ? type : 'application/octet-stream';
  headers['content-disposition'] = disposition.startsWith('attachment;') ? disposition : 'attachment';
  return headers;
}
