import { toolsByServer } from '../../../../test/support/corpus.ts';

/** The corpus's tools that can be shared, named so that one server can list them all. */
export function corpusTools() {
  return Object.entries(toolsByServer()).flatMap(([server, tools]) =>
    tools
      .filter(({ annotations }) => !annotations?.destructiveHint)
      .map(({ name, description, inputSchema }) => ({ name: `${server}.${name}`, description, inputSchema })),
  );
}
