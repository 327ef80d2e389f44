import { join } from 'node:path';
import type { InlineConfig, PluginOption } from 'vite';
import { catalogs } from './catalogs.ts';
import { clientRoutes } from './client-routes.ts';
import { dist } from './files.ts';
import { type HtmlPage, htmlPages } from './html-pages.ts';
import { inlineStyles, precompress } from './page-output.ts';

export interface PageOptions {
  /** Its folder in `dist/web`. */
  name: string;
  /** The folder of its `main.tsx`. */
  root: string;
  /** Where it is served, if it shares a listener with another page. */
  base?: string;
  /** What its HTML has beyond the common shell. */
  html?: Pick<HtmlPage, 'head' | 'body'>;
  includesArea(area: string): boolean;
  plugins?: PluginOption[];
  cssCodeSplit?: boolean;
}

/** Each page is built alone, so that no console code is ever served to a guest. */
export function page({ name, root, base, html, includesArea, plugins, cssCodeSplit }: PageOptions): InlineConfig {
  return {
    root,
    base,
    plugins: [
      htmlPages(root, { 'index.html': { script: './main.tsx', ...html } }),
      clientRoutes(),
      catalogs(includesArea),
      plugins,
      inlineStyles(),
      precompress(),
    ],
    build: {
      outDir: join(dist, 'web', name),
      emptyOutDir: true,
      cssCodeSplit,
      license: { fileName: 'licenses.md' },
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
    },
  };
}
