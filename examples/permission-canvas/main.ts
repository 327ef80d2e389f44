import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { Command } from 'commander';
import { servePack, structured } from '../../packs/serve.ts';
import { builtPath } from '../../src/platform/system/install.ts';
import { playground, type Step, scenarios } from './tool.ts';

const SECONDS_A_RUN = 60;

const program = new Command('permission-canvas')
  .requiredOption('--python <program>', 'the Python that runs Hermes')
  .requiredOption('--plugin <folder>', 'where the Permission Canvas plugin is installed');
const { python, plugin } = program.parse().opts<{ python: string; plugin: string }>();

interface Outcome {
  screenshot: string;
  receipt: Record<string, unknown>;
}

/** A process for each run, so that no guest meets what another left behind. */
async function play(step: Step & { text: string }, signal?: AbortSignal): Promise<Outcome> {
  const bridge = builtPath('..', 'examples', 'permission-canvas', 'bridge.py');
  const run = promisify(execFile)(python, ['-B', bridge, resolve(plugin)], { signal, timeout: SECONDS_A_RUN * 1000 });
  // A bridge that ends before reading reports its own failure.
  run.child.stdin?.on('error', () => {}).end(JSON.stringify(step));
  return JSON.parse((await run).stdout);
}

await play({ action: 'look', text: '' }).catch((error) =>
  program.error(`Permission Canvas could not be used: ${error.stderr || error.message}`),
);

servePack(playground, {
  async try_permission_canvas({ scenario, text }: { scenario: keyof typeof scenarios; text: string }, { signal }) {
    const { screenshot, receipt } = await play({ ...scenarios[scenario], text }, signal);
    const result = structured({ scenario, ...receipt });
    return { ...result, content: [{ type: 'image', mimeType: 'image/png', data: screenshot }, ...result.content] };
  },
});
