import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { UserConfig } from 'vite';
import { catalogs } from '../../../build/catalogs.ts';

const source = join(import.meta.dirname, '../src/extension');
const outDir = join(import.meta.dirname, '../dist/extension');

/** The extension's worker, and each of its HTML pages. */
export function extension(): UserConfig {
  const pages = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.html'));
  return {
    root: source,
    plugins: [catalogs((area) => area === 'common' || area.startsWith('tab-'))],
    build: {
      outDir,
      emptyOutDir: true,
      // An owner may want to read what gets this much access.
      minify: false,
      license: { fileName: 'licenses.md' },
      modulePreload: false,
      reportCompressedSize: false,
      rolldownOptions: {
        input: ['worker.ts', ...pages].map((file) => join(source, file)),
        output: { entryFileNames: ({ name }) => (name === 'worker' ? 'worker.js' : 'assets/[name]-[hash].js') },
      },
    },
  };
}

/** The script that the worker sends into pages, as one file with no imports. */
export function pageScript(): UserConfig {
  const lib = {
    entry: join(source, 'page/main.ts'),
    formats: ['iife' as const],
    name: 'unused',
    fileName: () => 'page.js',
  };
  return { publicDir: false, build: { outDir, emptyOutDir: false, minify: false, reportCompressedSize: false, lib } };
}
