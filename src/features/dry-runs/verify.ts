import { Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import { readSettingsFile } from './changes/folding.ts';
import { gatherOutput } from './confine/gather.ts';
import type { RunningCommand } from './confine/session.ts';
import { dryRunLimits, type Verdict } from './contract/dry-runs.ts';

/** From the variable, or else the first line of the real folder's file that is no comment. */
export function testCommandOf(root: string, variable: string | undefined): string | undefined {
  const lines = readSettingsFile(root, '.ghost-run-test').split('\n');
  return variable?.trim() || lines.map((line) => line.trim()).find((line) => line && !line.startsWith('#'));
}

export interface TestApprovals {
  has(root: string, command: string): boolean;
  remember(root: string, command: string): Promise<void>;
}

/** Kept outside the project, so that nothing in it can approve itself. */
export function openTestApprovals({ setting }: Platform): TestApprovals {
  const saved = setting<Record<string, string>>('dry-run-tests', {});
  return {
    has: (root, command) => saved.get()[root] === command,
    remember: (root, command) => saved.set({ ...saved.get(), [root]: command }),
  };
}

/** With `signal`, the test is ended when its caller leaves, and then has no verdict. */
export async function judgeTest(
  running: RunningCommand,
  signal?: AbortSignal,
): Promise<Omit<Verdict, 'command' | 'version'>> {
  const start = Date.now();
  const limits = { bytes: dryRunLimits.verifyLogBytes, seconds: dryRunLimits.verifySeconds, signal };
  const { exitCode, output, timedOut } = await gatherOutput(running, limits);
  if (signal?.aborted || running.wasInterrupted())
    throw new Refusal('conflict', 'The test was ended before its verdict.');
  const outcome = timedOut ? 'timed_out' : exitCode === 0 ? 'passed' : 'failed';
  const at = Date.now();
  return { outcome, exitCode, log: output, at, milliseconds: at - start };
}
