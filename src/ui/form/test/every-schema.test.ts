import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { noCorpus } from '../../../../test/support/corpus.ts';
import { root } from '../../../../test/support/service.ts';
import { pointerKeys } from '../../../platform/contract/json.ts';
import { corpusTools } from './corpus.ts';
import { fillForm } from './fill.ts';
import { startForms } from './guest-forms.ts';
import { inputSchemas } from './schemas.ts';
import { sampleValue } from './values.ts';

const seed = Number(process.env.SHARELET_FORM_SEED ?? 1);

async function toolsOfPython(program) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: join(root, '.cache/python/bin', program) }));
  const { tools } = await client.listTools();
  await client.close();
  return tools.map(({ name, inputSchema }) => ({ name, inputSchema }));
}

const corpus = corpusTools();
const python = (await Promise.all(['mcp-server-time', 'mcp-server-git'].map(toolsOfPython))).flat();
const generated = fc
  .sample(inputSchemas, { seed, numRuns: 40, unbiased: true })
  .map((inputSchema, index) => ({ name: `generated-${index}`, inputSchema }));

const forms = await startForms([...corpus, ...python, ...generated]);
const page = await forms.newPage();

async function expectExactValues({ name, inputSchema }, full) {
  const value = sampleValue(inputSchema, { seed, full });
  const form = await forms.open(page, name);
  for (const pointer of await fillForm(page, inputSchema, value)) {
    const [key] = pointerKeys(pointer);
    value[key] = Buffer.from(value[key]).toString('base64');
  }
  // Only a free-form value is generated in this shape.
  const jsonBoxes = await page.$$eval('.json textarea', (boxes) => boxes.map((box) => box.value));
  expect(jsonBoxes.filter((json) => !json.startsWith('{"list":'))).toEqual([]);
  expect(await form.run()).toEqual(value);
}

describe('the tool receives exactly what was entered', () => {
  test('the corpus and the Python servers have tools', ({ skip }) => {
    expect(python.map(({ name }) => name)).toEqual(expect.arrayContaining(['convert_time', 'git_log']));
    if (corpus.length === 0) console.warn(noCorpus);
    skip(corpus.length === 0, noCorpus);
  });
  for (const tool of [...corpus, ...python]) test(`${tool.name}, every input`, () => expectExactValues(tool, true));
  for (const tool of generated) test(`${tool.name}, some inputs`, () => expectExactValues(tool, false));
});
