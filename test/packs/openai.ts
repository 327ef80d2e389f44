import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { crc32, deflateSync } from 'node:zlib';
import { atFileEnd } from '../support/service.ts';

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** A black square. */
export function png(edge = 1024) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(edge, 0);
  header.writeUInt32BE(edge, 4);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.alloc((edge + 1) * edge))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export const giving = (bytes) => (response) =>
  response.end(JSON.stringify({ created: 1, data: [{ b64_json: bytes.toString('base64') }] }));

export const failing = (status, error) => (response) =>
  response
    .writeHead(status, { 'retry-after': '0' })
    .end(JSON.stringify({ error: { message: 'No.', type: 'error', param: null, code: null, ...error } }));

/** Stands in for OpenAI's Images API on loopback. Each of `replies` answers one request; then it gives pictures. */
export async function startOpenAi() {
  const requests = [];
  const replies = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, authorization: headers.authorization, body: undefined };
    requests.push(seen);
    if (method === 'POST') seen.body = await json(request);
    (replies.shift() ?? giving(png()))(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atFileEnd(() => server.close().closeAllConnections());
  return { address: `http://127.0.0.1:${server.address().port}/v1`, requests, replies };
}
