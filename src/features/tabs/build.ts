import { join } from 'node:path';
import type { InlineConfig } from 'vite';
import { catalogs } from '../../../build/catalogs.ts';
import { clientRoutes } from '../../../build/client-routes.ts';
import { dist } from '../../../build/files.ts';
import { htmlPages } from '../../../build/html-pages.ts';

const source = join(import.meta.dirname, 'extension');
const outDir = join(dist, 'extension');

/** The extension's worker, and each of its HTML pages. */
function extension(): InlineConfig {
  const icon = '/icons/32.png';
  const pages = {
    'options/index.html': { script: './options-page.tsx', icon },
    'options/questions.html': { script: './questions-page.tsx', icon },
  };
  return {
    root: source,
    plugins: [
      htmlPages(source, pages),
      clientRoutes(),
      catalogs((area) => area === 'common' || area.startsWith('tab-')),
    ],
    build: {
      outDir,
      emptyOutDir: true,
      // An owner may want to read what gets this much access.
      minify: false,
      license: { fileName: 'licenses.md' },
      modulePreload: false,
      reportCompressedSize: false,
      rolldownOptions: {
        input: ['worker.ts', ...Object.keys(pages)].map((file) => join(source, file)),
        output: { entryFileNames: ({ name }) => (name === 'worker' ? 'worker.js' : 'assets/[name]-[hash].js') },
      },
    },
  };
}

/** The script that the worker sends into pages, as one file with no imports. */
function pageScript(): InlineConfig {
  const lib = {
    entry: join(source, 'page/main.ts'),
    formats: ['iife' as const],
    name: 'unused',
    fileName: () => 'page.js',
  };
  return {
    root: source,
    publicDir: false,
    build: { outDir, emptyOutDir: false, minify: false, reportCompressedSize: false, lib },
  };
}

/** Hermes Desktop shows the console's panel of rules. */
export const desktopAreas = ['tab-rules'];

export default [extension(), pageScript()];
