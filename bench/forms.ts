import { say } from '../scripts/setup/run.js';
import { corpusTools } from '../src/ui/form/test/corpus.ts';
import { fillForm } from '../src/ui/form/test/fill.ts';
import { startForms } from '../src/ui/form/test/guest-forms.ts';
import { sampleValue } from '../src/ui/form/test/values.ts';
import { noCorpus } from '../test/support/corpus.ts';
import { type Benchmark, type Figure, percentile } from './support/measure.ts';

const FRAME_MS = 1000 / 60;
const ROWS = 100;

const members = { city: { type: 'string' }, price: { type: 'number' }, sold: { type: 'boolean' } };
const rows = { type: 'array', items: { type: 'object', properties: members }, minItems: ROWS };
const longList = { name: 'list', inputSchema: { type: 'object', properties: { rows }, required: ['rows'] } };

function inputsIn(schema: unknown): number {
  if (typeof schema !== 'object' || !schema) return 0;
  const own = 'properties' in schema ? Object.keys(schema.properties).length : 0;
  return Object.values(schema).reduce((count, part) => count + inputsIn(part), own);
}

/** Runs in the page. Each time covers the edit, the form's response, style and layout, but not painting. */
async function timeKeys(count: number): Promise<number[]> {
  const boxes = [...document.querySelectorAll<HTMLTextAreaElement>('.form-fields textarea')];
  const times = [];
  for (let key = 0; key < count; key++) {
    boxes[Math.floor((key / count) * boxes.length)].focus();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const start = performance.now();
    document.execCommand('insertText', false, 'x');
    // Preact renders in a microtask, which the edit has already queued.
    await Promise.resolve();
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}

export default (async ({ quick }) => {
  const [largest] = corpusTools().toSorted((a, b) => inputsIn(b.inputSchema) - inputsIn(a.inputSchema));
  if (!largest) say(noCorpus);
  const cases = [
    ...(largest ? [{ tool: largest, name: `the largest corpus form (${largest.name})` }] : []),
    { tool: longList, name: `a list of ${ROWS} records` },
  ];
  const forms = await startForms(cases.map(({ tool }) => tool));
  const page = await forms.newPage();
  const figures: Figure[] = [];
  for (const { tool, name } of cases) {
    await forms.open(page, tool.name);
    await fillForm(page, tool.inputSchema, sampleValue(tool.inputSchema, { seed: 1, full: true }));
    const ours = percentile(await page.evaluate(timeKeys, quick ? 20 : 200), 0.95);
    figures.push({ name: `A keystroke in ${name}, all filled in, 95th percentile`, ours, unit: 'ms', limit: FRAME_MS });
  }
  return figures;
}) satisfies Benchmark;
