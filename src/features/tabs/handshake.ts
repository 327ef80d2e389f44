import { once } from 'node:events';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { limits } from '../../platform/contract/limits.ts';
import { newKey, sameKey } from '../../platform/system/keys.ts';
import type { Browsers } from './browsers.ts';
import { type Handshake, proofOf } from './contract/wire.ts';

const HANDSHAKE_MILLISECONDS = 20_000;

const label = z.string().max(limits.titleLength);
const helloSchema = z.object({ browserId: label.optional(), nonce: label });
const answerSchema = z.object({ proof: label, name: label, platform: label });

/** Throws unless the other end is a paired browser, or holds the pairing code. The caller sends the welcome. */
export async function admit(socket: WebSocket, browsers: Browsers): Promise<Handshake['welcome']> {
  const signal = AbortSignal.timeout(HANDSHAKE_MILLISECONDS);
  const next = async (): Promise<unknown> => JSON.parse(String((await once(socket, 'message', { signal }))[0]));

  const hello = helloSchema.parse(await next());
  const secret = browsers.secretOf(hello.browserId);
  if (!secret) throw new Error('unknown browser');
  const nonces: [string, string] = [hello.nonce, newKey()];
  const expected = await proofOf('browser', secret, nonces);
  const challenge: Handshake['challenge'] = { nonce: nonces[1], proof: await proofOf('service', secret, nonces) };
  socket.send(JSON.stringify(challenge));

  const { proof, name, platform } = answerSchema.parse(await next());
  // The code may have been spent, or the browser removed, while we waited.
  if (!sameKey(proof, expected) || browsers.secretOf(hello.browserId) !== secret) throw new Error('wrong proof');
  if (hello.browserId) return { browserId: hello.browserId };
  const browserId = await browsers.pair(name, platform);
  return { browserId, key: browsers.secretOf(browserId) };
}
