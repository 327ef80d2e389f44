import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { negotiate } from '@fastify/accept-negotiator';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from '../contract/errors.ts';
import { builtPath } from '../system/install.ts';

const ENDINGS = { br: '.br', gzip: '.gz' };

export interface PageOptions {
  /** Its folder in `dist/web`. */
  page: string;
  route: string;
  /** Where the page's build expects its assets. */
  assets?: string;
  /** CSP sources, beside its own origin, that the page may call. */
  mayCall?: string[];
}

/** Serves a built page at `route`, with its assets. */
export function servePage(app: FastifyInstance, { page, route, assets = '/assets/', mayCall = [] }: PageOptions): void {
  const root = builtPath('web', page);
  let headers: Record<string, string> | undefined;
  app.get(route, (_request, reply) => {
    headers ??= headersFor(readFileSync(`${root}/index.html`, 'utf8'), mayCall);
    return sendBuilt(reply, root, 'index.html', headers);
  });
  // An asset's name holds a hash of its content.
  app.get<{ Params: { name: string } }>(`${assets}:name`, ({ params }, reply) =>
    sendBuilt(reply, `${root}/assets`, params.name, { 'cache-control': 'public, max-age=31536000, immutable' }),
  );
}

/** The build keeps each file in both encodings too. */
async function sendBuilt(reply: FastifyReply, root: string, name: string, headers: object): Promise<FastifyReply> {
  const { send, mime } = await import('@fastify/send').then((library) => library.default);
  const encoding = negotiate(reply.request.headers['accept-encoding'] ?? '', ['br', 'gzip']);
  const file = encodeURIComponent(name) + (encoding ? ENDINGS[encoding] : '');
  const sent = await send(reply.request.raw, file, { root, index: false, contentType: false, cacheControl: false });
  if (sent.type === 'error' && sent.statusCode >= 500) throw sent.metadata.error;
  if (sent.type !== 'file') throw new Refusal('not_found', 'There is nothing at this address.');
  return reply
    .status(sent.statusCode)
    .headers({
      ...sent.headers,
      ...headers,
      vary: 'accept-encoding',
      ...(encoding && { 'content-encoding': encoding }),
    })
    .type(`${mime.getType(name)}; charset=utf-8`)
    .send(sent.stream);
}

function headersFor(html: string, mayCall: string[]): Record<string, string> {
  return {
    'content-security-policy': [
      "default-src 'none'",
      `script-src ${sourcesFor('script', html)}`,
      `style-src ${sourcesFor('style', html)}`,
      'img-src data: blob:',
      'media-src data: blob:',
      ["connect-src 'self'", ...mayCall].join(' '),
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
    ].join('; '),
    'cache-control': 'no-cache',
    'referrer-policy': 'no-referrer',
    'cross-origin-opener-policy': 'same-origin',
    'permissions-policy': 'camera=(), microphone=(), geolocation=()',
    'x-robots-tag': 'noindex',
  };
}

/** The page's own origin, and exactly what the build put inline. */
function sourcesFor(tag: 'script' | 'style', html: string): string {
  const inline = [...html.matchAll(new RegExp(`<${tag}(?: type="module")?>(.*?)</${tag}>`, 'gs'))];
  const hashes = inline.map(([, text = '']) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`);
  return ["'self'", ...hashes].join(' ');
}
