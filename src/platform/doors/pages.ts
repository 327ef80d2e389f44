import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { builtPath } from '../system/install.ts';

export interface PageOptions {
  page: 'guest' | 'console' | 'sign' | 'secret';
  route: string;
  /** Where the page's build expects its assets. */
  assets?: string;
  /** CSP sources, beside its own origin, that the page may call. */
  mayCall?: string[];
}

/** Serves a built page at `route`, with its assets. */
export function servePage(app: FastifyInstance, { page, route, assets = '/assets/', mayCall = [] }: PageOptions): void {
  const root = builtPath('web', page);
  const html = readFileSync(`${root}/index.html`, 'utf8');
  const headers = {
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
  app.register(async (scope) => {
    await scope.register(fastifyStatic, {
      root: `${root}/assets`,
      prefix: assets,
      preCompressed: true,
      immutable: true,
      maxAge: '1y',
    });
    scope.get(route, (_request, reply) => reply.headers(headers).sendFile('index.html', root, { cacheControl: false }));
  });
}

/** The page's own origin, and exactly what the build put inline. */
function sourcesFor(tag: 'script' | 'style', html: string): string {
  const inline = [...html.matchAll(new RegExp(`<${tag}(?: type="module")?>(.*?)</${tag}>`, 'gs'))];
  const hashes = inline.map(([, text = '']) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`);
  return ["'self'", ...hashes].join(' ');
}
