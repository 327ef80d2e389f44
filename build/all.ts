import { basename, dirname, join } from 'node:path';
import type { InlineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };
import { inListOrder } from '../src/features/list.ts';
import { catalogs } from './catalogs.ts';
import { clientRoutes } from './client-routes.ts';
import { dist, filesIn, root } from './files.ts';
import { leanOutput, requiredOnUse, withoutFastifyCompilers } from './lean.ts';
import { page } from './page.ts';

/** Bundled, because Node loads a few large files several times faster than hundreds of small ones. */
function programs(): InlineConfig {
  const mains = (folder: string): string[][] =>
    filesIn(folder, /\/main\.ts$/).map((file) => [`${folder}/${basename(dirname(file))}`, file]);
  const children = ['src', 'packs']
    .flatMap((folder) => filesIn(folder, /\.child\.ts$/))
    .map((file) => [`children/${basename(file, '.child.ts')}`, file]);
  return {
    root,
    plugins: [
      withoutFastifyCompilers(),
      requiredOnUse(),
      clientRoutes((importer) => /\/src\/(programs|\w+\/[\w-]+|platform)\/cli\//.test(importer)),
    ],
    ssr: { noExternal: true, external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }) },
    build: {
      ssr: true,
      target: 'node20',
      license: { fileName: 'licenses.md' },
      rolldownOptions: {
        input: {
          cli: join(root, 'src/programs/cli/main.ts'),
          ...Object.fromEntries([...mains('packs'), ...mains('examples'), ...children]),
        },
        // V8 folds a module's `const` into hot loops, and reads a `var` anew each time.
        output: { chunkFileNames: 'chunks/[name]-[hash].js', topLevelVar: false, ...leanOutput },
      },
    },
  };
}

/** One file, which may import only what Hermes Desktop provides. */
function desktop(): InlineConfig {
  return {
    root,
    plugins: [clientRoutes(), catalogs((area) => area.startsWith('desktop') || area.endsWith('-rules'))],
    // The components that it shares with the pages use only what Preact and React have in common.
    resolve: { alias: { 'preact/jsx-runtime': 'react/jsx-runtime', 'preact/hooks': 'react' } },
    build: {
      outDir: join(dist, 'desktop'),
      lib: { entry: join(root, 'src/programs/desktop/main.tsx'), formats: ['es'], fileName: () => 'plugin.js' },
      minify: false,
      rolldownOptions: { external: ['@hermes/plugin-sdk', 'react', 'react/jsx-runtime'] },
    },
  };
}

const signAreas = ['common', 'console', 'approvals', 'passkeys', 'confinement'];

/** In this order, since the first empties `dist`. A feature adds its own through a `build.ts`. */
export const builds: InlineConfig[] = [
  programs(),
  page({
    name: 'console',
    root: join(root, 'src/programs/console'),
    includesArea: (area) => !area.startsWith('desktop'),
  }),
  page({
    name: 'sign',
    root: join(root, 'src/programs/sign'),
    base: '/sign/',
    includesArea: (area) => signAreas.includes(area),
  }),
  desktop(),
  ...inListOrder(
    import.meta.glob<InlineConfig[]>('../src/features/*/build.ts', { eager: true, import: 'default' }),
  ).flat(),
];
