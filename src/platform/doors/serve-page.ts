import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { builtPath } from '../system/install.ts';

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
  app.register(async (scope) => {
    await scope.register(fastifyStatic, {
      root: `${root}/assets`,
      prefix: assets,
      preCompressed: true,
      immutable: true,
      maxAge: '1y',
    });
    scope.get(route, (_request, reply) => {
      headers ??= headersFor(readFileSync(`${root}/index.html`, 'utf8'), mayCall);
      return reply.headers(headers).sendFile('index.html', root, { cacheControl: false });
    });
  });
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
