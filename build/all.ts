import { basename, dirname, join } from 'node:path';
import type { InlineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };
import { inListOrder } from '../src/features/list.ts';
import { catalogs } from './catalogs.ts';
import { clientRoutes } from './client-routes.ts';
import { dist, filesIn, root } from './files.ts';
import { leanOutput, requiredOnUse, withoutFastifyCompilers, withoutSdkValidator } from './lean.ts';
import { page } from './page.ts';

/** What a feature's `build.ts` may export. */
interface FeatureBuild {
  /** Builds of its own, such as a page. */
  default?: InlineConfig[];
  /** The areas of messages that it shows in Hermes Desktop as well as elsewhere. */
  desktopAreas?: string[];
}

const featureBuilds = inListOrder(import.meta.glob<FeatureBuild>('../src/features/*/build.ts', { eager: true }));

/** An area whose name begins with `desktop` is shown only in Hermes Desktop. */
const isForDesktop = (area: string): boolean => area.startsWith('desktop');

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
      withoutSdkValidator(),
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
  const sharedAreas = featureBuilds.flatMap(({ desktopAreas = [] }) => desktopAreas);
  return {
    root,
    plugins: [clientRoutes(), catalogs((area) => isForDesktop(area) || sharedAreas.includes(area))],
    // The components that it shares with the pages use only what Preact and React have in common.
    resolve: { alias: { 'preact/jsx-runtime': 'react/jsx-runtime', 'preact/hooks': 'react' } },
    build: {
      outDir: join(dist, 'desktop'),
      lib: { entry: join(root, 'src/programs/desktop/main.ts'), formats: ['es'], fileName: () => 'plugin.js' },
      minify: false,
      rolldownOptions: { external: ['@hermes/plugin-sdk', 'react', 'react/jsx-runtime'] },
    },
  };
}

const signAreas = ['common', 'console', 'approvals', 'passkeys', 'confinement'];

/** In this order, since the first empties `dist`. */
export const builds: InlineConfig[] = [
  programs(),
  page({
    name: 'console',
    root: join(root, 'src/programs/console'),
    includesArea: (area) => !isForDesktop(area),
  }),
  page({
    name: 'sign',
    root: join(root, 'src/programs/sign'),
    base: '/sign/',
    includesArea: (area) => signAreas.includes(area),
  }),
  desktop(),
  ...featureBuilds.flatMap((feature) => feature.default ?? []),
];
