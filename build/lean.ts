import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build, type Plugin, type Rolldown } from 'vite';
import { dist, root } from './files.ts';

/** Fastify asks for these only to compile schemas and to fake requests. Routes here are checked by zod. */
const unusedByFastify = ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler', 'light-my-request'];
const LEFT_OUT = '\0left-out';

/**
 * Node holds a program's whole source in memory, at two bytes a character if one lies beyond Latin-1. Names and lines
 * stay, so that the log's stack traces can be read.
 */
export const leanOutput: Rolldown.OutputOptions = {
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
};

export function withoutFastifyCompilers(): Plugin {
  return {
    name: 'without-fastify-compilers',
    enforce: 'pre',
    resolveId: (id, importer) =>
      unusedByFastify.includes(id) && importer?.includes('/node_modules/fastify/') ? LEFT_OUT : undefined,
    load: (id) => (id === LEFT_OUT ? 'throw new Error("This part of Fastify is left out of the build.");' : undefined),
  };
}

/**
 * Half of the MCP SDK is its own copy of Ajv, which it runs only for an output schema or in `elicitInput`. We give it no
 * output schema, and check answers ourselves.
 */
export function withoutSdkValidator(): Plugin {
  const stub = 'class { getValidator() { throw new Error("The MCP SDK\'s validator is left out of the build."); } }';
  return {
    name: 'without-sdk-validator',
    transform(code, id) {
      if (!/\/@modelcontextprotocol\/(client|server)\/dist\/shimsNode\.mjs$/.test(id)) return undefined;
      const without = code.replace(/^import .* from "\.\/ajvProvider-.*$/m, `const AjvJsonSchemaValidator = ${stub};`);
      return without === code ? this.error(`${id} no longer imports its validator in the known way.`) : without;
    },
  };
}

/** Where our code cannot wait for `import()`, it calls `require`. Such a library becomes a file that is read only then. */
export function requiredOnUse(): Plugin {
  const input: Record<string, string> = {};
  return {
    name: 'required-on-use',
    enforce: 'pre',
    resolveId(id, importer, { kind }) {
      if (kind !== 'require-call' || !importer || importer.includes('/node_modules/')) return undefined;
      const name = id.replace(/\W+/g, '-');
      input[name] = createRequire(importer).resolve(id);
      return { id: `../libraries/${name}.cjs`, external: true };
    },
    async writeBundle() {
      const output = { ...leanOutput, entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' };
      await build({
        root,
        configFile: false,
        logLevel: 'warn',
        ssr: { noExternal: true },
        build: {
          ssr: true,
          outDir: join(dist, 'libraries'),
          license: { fileName: 'licenses.md' },
          rolldownOptions: { input, output: { ...output, format: 'cjs' } },
        },
      });
    },
  };
}
