import { type Agent, type ClientRequest, request } from 'node:http';
import { constants, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { carried, carriedReplyHeaders, carriedRequestHeaders } from '../../../platform/address/relay-wire.ts';

export interface GuestDoor {
  agent: Agent;
  port: string;
  publicHost: string;
}

/** Hands one carried request to the public guest door, as any proxy would. The relay has no say in where it goes. */
export function passToGuestDoor(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, door: GuestDoor): void {
  const fail = (): void => void stream.destroy(new Error('The guest door did not answer.'));
  let outgoing: ClientRequest;
  try {
    const sent = carried(headers, carriedRequestHeaders);
    sent.host = door.publicHost;
    // Node would send a GET's or DELETE's body of unknown length bare, to be read as a second request.
    if (!stream.endAfterHeaders && !sent['content-length']) sent['transfer-encoding'] = 'chunked';
    const { agent, port } = door;
    outgoing = request({
      host: '127.0.0.1',
      port,
      agent,
      method: headers[':method'],
      path: headers[':path'],
      headers: sent,
    });
  } catch {
    // HTTP/2 allows characters in a path or header that HTTP/1.1 does not.
    stream.close(constants.NGHTTP2_PROTOCOL_ERROR);
    return;
  }

  // Once there is a reply, an error only means that the door refused the rest of an upload.
  outgoing.on('error', () => stream.headersSent || fail());
  outgoing.on('response', (reply) => {
    if (stream.destroyed || stream.closed) return;
    stream.respond({ ...carried(reply.headers, carriedReplyHeaders), ':status': reply.statusCode });
    reply.on('error', fail).pipe(stream);
  });
  stream.on('close', () => outgoing.destroy());
  if (stream.endAfterHeaders) outgoing.end();
  // A reset stream also ends, and half an upload must not pass for a whole one.
  else stream.on('end', () => stream.aborted || outgoing.end()).pipe(outgoing, { end: false });
}
