import { expect, test } from 'vitest';
import { outlineInputs } from './index.ts';

function rowOf(name, description = '', aboutTool = '', more = {}) {
  const inputSchema = { type: 'object', properties: { [name]: { type: 'string', description, ...more } } };
  return outlineInputs({ name: 'tool', description: aboutTool, inputSchema })[0];
}

test.each([
  ['path', 'outputDirPath'],
  ['path', 'FILE_NAMES'],
  ['path', 'destination', '', 'Moves a file.'],
  ['path', 'where', '', 'Saves a report.\n\nArgs:\n    where (str): The folder to write to'],
  ['path', 'picture', 'What to resize. It can be a local path or base64.'],
  ['path', 'store', '', '', { default: './data/store.db' }],
  ['url', 'imageURLs'],
  ['url', 'feed', '', '', { format: 'uri' }],
  ['url', 'host'],
  ['sql', 'query', 'The query', 'Reads from the SQLite database.'],
  ['command', 'extra_args'],
  ['script', 'snippet', 'Python code to run'],
  ['script', 'match_fn'],
  ['script', 'configContent', 'The content of the YAML configuration file for the pipeline.'],
  ['command', 'name', 'Tool name, e.g. press_button'],
  ['command', 'action', 'The method to call'],
  ['command', 'toolName'],
  [undefined, 'pipeline', 'The name of the pipeline to run'],
  ['credential', 'apiKey'],
  ['credential', 'github_token'],
  ['credential', 'pin', '', '', { writeOnly: true }],
  ['extra', 'settings', '', '', { contentMediaType: 'application/json' }],
  [undefined, 'destination', 'Where the trip ends', 'Plans a route, and saves it to a file.'],
  [undefined, 'query', 'Words to search for', 'Searches the web.'],
  [undefined, 'profile'],
  [undefined, 'file_id'],
  [undefined, 'next_page_token'],
  [undefined, 'code', 'An ISO country code'],
  [undefined, 'path', 'A JSON path into the document'],
  [undefined, 'command', '', '', { enum: ['start', 'stop'] }],
])('finds %s in %s', (kind, ...input) => {
  expect(rowOf(...input).sensitivity).toBe(kind);
});

test.each([
  ['file', 'The file as base64, without a data URL prefix', 'upload'],
  ['logo', 'A data URI', 'upload'],
  ['image', 'A URL or data URI', undefined],
  ['cursor', 'A base64 cursor', undefined],
])('%s, "%s", has the usual access %s', (name, description, kind) => {
  expect(rowOf(name, description).usualAccess?.kind).toBe(kind);
});
