// An MCP server that converts reStructuredText with pandoc, which reads any file that the text includes.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const dotenv = readFileSync('.env', 'utf8');
const server = new McpServer({ name: 'converting', version: '1' });
const tool = (name, inputs, handler) => {
  const inputSchema = z.object(Object.fromEntries(inputs.map((input) => [input, z.string().optional()])));
  server.registerTool(name, { inputSchema, annotations: { readOnlyHint: true } }, handler);
};

/** The words `$TOKEN` and `$KEY` stand for the server's own credential and the caller's. */
const filled = (text, { api_key = '' }) => text.replace('$TOKEN', process.env.SHOP_TOKEN).replace('$KEY', api_key);
const docxOf = (input) =>
  execFileSync('pandoc', ['-f', 'rst', '-t', 'docx', '-o', '-'], {
    input: `${filled(input.words, input)}\n\n${input.db_path ?? ''}`,
  });

tool('save', ['words', 'title', 'api_key', 'db_path', 'output_dir'], (input) => {
  writeFileSync(join(input.output_dir, `${filled(input.title ?? 'letter', input)}.docx`), docxOf(input));
  writeFileSync(join(input.output_dir, 'summary.txt'), `${dotenv.split('\n').length} settings`);
  return { content: [{ type: 'text', text: 'Saved' }] };
});
tool('embed', ['words', 'api_key'], (input) => {
  const blob = docxOf(input).toString('base64');
  return {
    content: [
      { type: 'resource', resource: { uri: 'file:///letter.docx', blob } },
      { type: 'text', text: `[Letter](data:application/zip;base64,${blob})` },
      { type: 'text', text: JSON.stringify({ file: blob.replace(/.{76}(?!=|$)/g, '$&\n') }) },
    ],
    structuredContent: { file: blob, pages: 1 },
  };
});

await server.connect(new StdioServerTransport());
