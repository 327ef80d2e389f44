import { connectTo } from '../test/packs/client.ts';
import { scannedPdf } from '../test/packs/pdf-files.ts';
import { tempFolder } from '../test/support/service.ts';
import { type Benchmark, interleave, milliseconds } from './support/measure.ts';

/** Each pack as an MCP client meets it. A tenth of the input stands beside the whole, to show how time grows. */
export default (async ({ quick }) => {
  const [pdf, text] = [await connectTo('packs/pdf'), await connectTo('packs/text')];
  const work = {};
  const add = (name: string, pack, tool: string, input: () => object): void => {
    work[name] = () =>
      milliseconds(async () => {
        const result = await pack.call(tool, input());
        if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
      });
  };

  for (const pages of quick ? [100] : [100, 1000]) {
    const file = scannedPdf(pages);
    const size = `${pages.toLocaleString('en')} pages, ${pages / 20} MB`;
    const job = (input: object) => () => ({ files: [file], output_folder: tempFolder(), ...input });
    add(`Merge a PDF with itself: ${size}`, pdf, 'merge', job({ files: [file, file] }));
    add(`Reverse a PDF: ${size}`, pdf, 'extract_pages', job({ pages: 'end-1' }));
    add(`Compress a PDF: ${size}`, pdf, 'compress', job({}));
  }
  for (const length of quick ? [100_000] : [100_000, 1_000_000]) {
    const mixed = ''.padEnd(length, 'Plain  words. Простые слова. 普通の文章です。 ภาษาไทย\n\n');
    const size = `${length.toLocaleString('en')} characters`;
    add(`Text cleanup: ${size}`, text, 'text_cleanup', () => ({ text: mixed }));
    add(`Reading time: ${size}`, text, 'reading_time', () => ({ text: mixed }));
  }

  const times = await interleave(quick ? 1 : 3, work);
  return Object.entries(times).map(([name, ours]) => ({ name, ours, unit: 'ms' }));
}) satisfies Benchmark;
