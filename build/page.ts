import { join } from 'node:path';
import type { InlineConfig, PluginOption } from 'vite';
import { catalogs } from './catalogs.ts';
import { clientRoutes } from './client-routes.ts';
import { dist } from './files.ts';
import { inlineStyles, precompress } from './page-output.ts';

export interface PageOptions {
  /** Its folder in `dist/web`. */
  name: string;
  /** The folder of its `index.html`. */
  root: string;
  /** Where it is served, if it shares a listener with another page. */
  base?: string;
  includesArea(area: string): boolean;
  plugins?: PluginOption[];
  cssCodeSplit?: boolean;
}

/** Each page is built alone, so that no console code is ever served to a guest. */
export function page({ name, root, base, includesArea, plugins, cssCodeSplit }: PageOptions): InlineConfig {
  return {
    root,
    base,
    plugins: [clientRoutes(), catalogs(includesArea), plugins, inlineStyles(), precompress()],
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
