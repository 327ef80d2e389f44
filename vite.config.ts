import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { defineConfig, type UserConfig } from 'vite';
import { catalogs } from './build/catalogs.ts';
import { extension, pageScript } from './src/features/tabs/build.ts';
import { headStart } from './build/head-start.ts';
import { inlineEntry } from './build/inline-entry.ts';
import { inlineStyles, precompress } from './build/page-output.ts';
import manifest from './package.json' with { type: 'json' };

const root = import.meta.dirname;
/** The console takes every area but the desktop plugin's. */
const areas: Record<string, string[]> = {
  guest: ['common', 'guest', 'form', 'result'],
  secret: ['common', 'secret-entry'],
  sign: ['common', 'console', 'approvals', 'passkeys', 'confinement'],
};

function filesIn(folder: string, suffix: string): string[] {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' });
  return files.filter((file) => file.endsWith(suffix)).map((file) => join(root, folder, file));
}

/** Bundled, because Node loads a few large files several times faster than hundreds of small ones. */
function programs(): UserConfig {
  const packs = filesIn('packs', 'main.ts').map((file) => [`packs/${basename(dirname(file))}`, file]);
  const examples = filesIn('examples', 'main.ts').map((file) => [`examples/${basename(dirname(file))}`, file]);
  const children = [...filesIn('src', '.child.ts'), ...filesIn('packs', '.child.ts')].map((file) => [
    `children/${basename(file, '.child.ts')}`,
    file,
  ]);
  return {
    ssr: { noExternal: true, external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }) },
    build: {
      ssr: true,
      target: 'node20',
      license: { fileName: 'licenses.md' },
      rolldownOptions: {
        input: { cli: join(root, 'src/programs/cli/main.ts'), ...Object.fromEntries([...packs, ...examples, ...children]) },
        // V8 folds a module's `const` into hot loops, and reads a `var` anew each time.
        output: { chunkFileNames: 'chunks/[name]-[hash].js', topLevelVar: false },
      },
    },
  };
}

/** Each page is built alone, so that no console code is ever served to a guest. */
function page(name: string): UserConfig {
  return {
    root: join(root, 'src/web', name),
    // The small pages share a listener with the other two.
    base: name === 'sign' || name === 'secret' ? `/${name}/` : '/',
    plugins: [
      catalogs((area) => areas[name]?.includes(area) ?? !area.startsWith('desktop')),
      name === 'guest' && [headStart(join(root, 'src/features/links/guest-page/head-start.ts')), inlineEntry()],
      inlineStyles(),
      precompress(),
    ],
    build: {
      outDir: join(root, 'dist/web', name),
      emptyOutDir: true,
      // The guest's rarer styles weigh less than a request for them.
      cssCodeSplit: name !== 'guest',
      license: { fileName: 'licenses.md' },
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
    },
  };
}

/** One file, which may import only what Hermes Desktop provides. */
function desktop(): UserConfig {
  return {
    plugins: [catalogs((area) => area.startsWith('desktop') || area === 'tab-rules')],
    // The components that it shares with the pages use only what Preact and React have in common.
    resolve: { alias: { 'preact/jsx-runtime': 'react/jsx-runtime', 'preact/hooks': 'react' } },
    build: {
      outDir: join(root, 'dist/desktop'),
      lib: { entry: join(root, 'src/programs/desktop/main.tsx'), formats: ['es'], fileName: () => 'plugin.js' },
      minify: false,
      rolldownOptions: { external: ['@hermes/plugin-sdk', 'react', 'react/jsx-runtime'] },
    },
  };
}

const builds: Record<string, () => UserConfig> = { programs, desktop, extension, pageScript };

export default defineConfig(({ mode }) => builds[mode]?.() ?? page(mode));
