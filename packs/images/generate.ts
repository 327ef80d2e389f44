import { z } from 'zod';
import { messageOf } from '../../src/platform/contract/errors.ts';
import { setAwakeTimeout } from '../../src/platform/system/awake.ts';
import { GuestError } from '../refusal.ts';
import type { Provider } from './pack.ts';
import { isSquarePng } from './png.ts';

const EDGE = 1024;
/** OpenAI may take two minutes, and the service gives up on a silent tool after three. */
const WAIT_SECONDS = 170;
const REPLY_MIB = 12;

const picture = { n: 1, size: `${EDGE}x${EDGE}`, quality: 'low', output_format: 'png', background: 'opaque' };

const successSchema = z.object({ data: z.tuple([z.object({ b64_json: z.string() })]) });
const failureSchema = z.object({
  error: z.object({ message: z.string(), type: z.string().nullish(), code: z.string().nullish() }),
});

const problems = {
  image_blocked: 'The image service declined this description. Describe something else.',
  image_busy: 'The image service is busy. Try again in a minute.',
  image_unavailable: 'The image service is not working right now. The owner can see why.',
};

class ImageError extends GuestError {
  constructor(reason: keyof typeof problems, detail: string) {
    super(reason, problems[reason], detail);
  }
}

/** Sends exactly one request. A failed one may have been billed, so it is never repeated. */
export async function generate(provider: Provider, prompt: string, signal: AbortSignal): Promise<Buffer> {
  const { status, body } = await send(provider, prompt, signal).catch((error: Error) => {
    const cause = messageOf(error.cause ?? error);
    throw new ImageError('image_unavailable', `No usable reply from ${provider.address}: ${cause}`);
  });
  if (status !== 200) throw failureOf(status, body, provider.key);
  const png = Buffer.from(successSchema.safeParse(body).data?.data[0].b64_json ?? '', 'base64');
  if (isSquarePng(png, EDGE)) return png;
  throw new ImageError('image_unavailable', `The reply did not hold one whole ${EDGE} × ${EDGE} PNG.`);
}

async function send(
  { key, address, model }: Provider,
  prompt: string,
  signal: AbortSignal,
): Promise<{ status: number; body: unknown }> {
  const tooSlow = new AbortController();
  const cancelTimer = setAwakeTimeout(
    () => tooSlow.abort(new Error(`it took over ${WAIT_SECONDS} s.`)),
    WAIT_SECONDS * 1000,
  );
  try {
    const response = await fetch(`${address}/images/generations`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({ model, prompt, ...picture, moderation: 'auto' }),
      // Following one would be a second request, to an address that the owner did not choose.
      redirect: 'error',
      signal: AbortSignal.any([signal, tooSlow.signal]),
    });
    return { status: response.status, body: await jsonOf(response) };
  } finally {
    cancelTimer();
  }
}

/** Undefined for anything else, such as a gateway's error page. */
async function jsonOf({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > REPLY_MIB * 2 ** 20) throw new Error(`it was larger than ${REPLY_MIB} MiB.`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

function failureOf(status: number, body: unknown, key: string): ImageError {
  // OpenAI's own words for this quote part of the key.
  if (status === 401) return new ImageError('image_unavailable', 'The image service rejected the key (HTTP 401).');
  const { message = '', type, code } = failureSchema.safeParse(body).data?.error ?? {};
  const said = [`The image service answered HTTP ${status}`, code, message].filter(Boolean).join(': ');
  const detail = said.replaceAll(key, '•••');
  if (code === 'moderation_blocked') return new ImageError('image_blocked', detail);
  // A spent budget is a 429 too, but waiting does not cure it.
  const willPass = status === 503 || (status === 429 && type !== 'insufficient_quota');
  return new ImageError(willPass ? 'image_busy' : 'image_unavailable', detail);
}
