import type { Plugin, Rollup } from 'vite';

const SHARED = 'globalThis.entryExports';

/**
 * Saves a round trip: the main script goes into the page itself. An inline module cannot be imported,
 * so chunks that load later take its exports from a global. They get values, not live bindings.
 */
export function inlineEntry(): Plugin {
  return {
    name: 'inline-entry',
    // The page holds all that its later chunks import, so Vite's helper would have nothing to preload.
    load: {
      order: 'pre',
      handler: (id) => (id === '\0vite/preload-helper.js' ? 'export const __vitePreload = (load) => load();' : null),
    },
    generateBundle: {
      order: 'post',
      handler(_options, bundle) {
        const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
        const entry = chunks.find(({ isEntry }) => isEntry) as Rollup.OutputChunk;
        const page = bundle['index.html'] as Rollup.OutputAsset;
        const name = entry.fileName.replace('assets/', '');

        const script = entry.code
          .replace(
            /export(\{[^}]*\});?\s*$/,
            (_, list) => `;${SHARED}=${list.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1')}`,
          )
          .replaceAll('import(`./', 'import(`/assets/');
        page.source = String(page.source)
          .replace(/<script type="module"[^>]*><\/script>/, '')
          .replace('</body>', () => `<script type="module">${script}</script></body>`);

        const later = chunks.filter((chunk) => chunk !== entry);
        for (const chunk of later) {
          chunk.code = chunk.code
            .replace(
              new RegExp(`import(\\{[^}]*\\})from"\\./${name}"`),
              (_, list) => `const${list.replaceAll(' as ', ':')}=${SHARED}`,
            )
            .replace(`import"./${name}";`, '');
        }
        if (/<\/script|<!--|["'`]\.\/[\w-]+\.js/i.test(script) || later.some(({ code }) => code.includes(name))) {
          this.error('The bundle has a form that inline-entry cannot rewrite.');
        }
        delete bundle[entry.fileName];
      },
    },
  };
}
