import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { fail, say } from '../../scripts/setup/run.js';
import { endFile } from '../../test/support/service.ts';
import type { Benchmark } from './measure.ts';
import { markdown, scored } from './report.ts';

const files = import.meta.glob<Benchmark>(['../*.ts', '../../src/features/*/test/*.bench.ts'], {
  eager: true,
  import: 'default',
});
const benchmarks = new Map(Object.entries(files).map(([file, benchmark]) => [basename(file).split('.')[0], benchmark]));
const usage = `Usage: npm run bench -- [--json] [--quick] [NAME...]\nNames: ${[...benchmarks.keys()].join(', ')}`;

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parse(args);
  const unknown = positionals.find((name) => !benchmarks.has(name));
  if (unknown) fail(`There is no benchmark "${unknown}".\n${usage}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => endFile().finally(() => process.exit(1)));

  const figures = [];
  for (const name of positionals.length > 0 ? positionals : benchmarks.keys()) {
    say(`Measuring ${name}…`);
    try {
      figures.push(...(await benchmarks.get(name)({ quick: values.quick })));
    } catch (error) {
      say(`${name} failed: ${error.stack}`);
      process.exitCode = 1;
    }
    await endFile();
  }
  const rows = figures.map(scored);
  console.log(values.json ? JSON.stringify(rows) : markdown(rows, values.quick));
}

function parse(args: string[]) {
  const flag = { type: 'boolean', default: false } as const;
  try {
    return parseArgs({ args, allowPositionals: true, options: { json: flag, quick: flag } });
  } catch (error) {
    return fail(`${error.message}\n${usage}`);
  }
}
