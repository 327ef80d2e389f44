import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

/** One request with any headers, Host included, which `fetch` would not send. */
export async function send(url, { method = 'GET', key, headers = {}, body } = {}) {
  const sent = request(url, {
    method,
    agent: false,
    headers: {
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) }),
      ...headers,
    },
  });
  // A refusal can close the connection before all of a body is written.
  sent.on('error', () => {}).end(body);
  const [reply] = await once(sent, 'response');
  const answer = await json(reply);
  return { status: reply.statusCode, code: answer.error?.code, headers: reply.headers, answer };
}
