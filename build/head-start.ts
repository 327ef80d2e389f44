import { basename } from 'node:path';
import { build, type Plugin, type Rollup } from 'vite';

/** Builds `entry` into the page as an inline script, which learns each language's file from `CATALOG_FILES`. */
export function headStart(entry: string): Plugin {
  return {
    name: 'head-start',
    transformIndexHtml: {
      order: 'post',
      async handler(_html, { bundle = {} }) {
        const catalogFiles = Object.values(bundle).flatMap((file) =>
          file.type === 'chunk' && file.facadeModuleId?.startsWith('\0virtual:catalog/')
            ? [[basename(file.facadeModuleId), `/${file.fileName}`]]
            : [],
        );
        const { output } = (await build({
          configFile: false,
          logLevel: 'warn',
          define: { CATALOG_FILES: JSON.stringify(Object.fromEntries(catalogFiles)) },
          build: { write: false, rolldownOptions: { input: entry, output: { format: 'iife' } } },
        })) as Rollup.RollupOutput;
        return [{ tag: 'script', children: output[0].code, injectTo: 'head' }];
      },
    },
  };
}
