import { Refusal } from '../../platform/contract/errors.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Masking } from '../../platform/vault/types.ts';
import { readSettingsFile } from './changes/folding.ts';
import { gatherOutput } from './confine/gather.ts';
import type { RunningCommand } from './confine/session.ts';
import type { ChangeList } from './contract/changes.ts';
import { type DryRun, dryRunLimits, type Verdict } from './contract/dry-runs.ts';
import type { DryRunRecord, LedgerEvent } from './records.ts';
import type { CommandRequest, VerifyRequest } from './schemas.ts';

/** From the variable, or else the first line of the real folder's file that is no comment. */
function testCommandOf(root: string, variable: string | undefined): string | undefined {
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

/** What a test needs of its dry run. */
interface Tested {
  record: DryRunRecord;
  run(request: CommandRequest): Promise<RunningCommand>;
  changes(): Promise<ChangeList>;
  masking(): Promise<Masking>;
  save(entry?: LedgerEvent): Promise<void>;
}

/** Runs the project's test command in one dry run. `given` is always the caller's `GHOST_RUN_TEST`. */
export class Verifier {
  #running = 0;

  constructor(
    private readonly dryRun: Tested,
    private readonly approvals: TestApprovals,
  ) {}

  status(): DryRun['verify'] {
    const { root, testCommand } = this.dryRun.record;
    const command = testCommandOf(root, testCommand);
    return command ? { command, approved: this.approvals.has(root, command), running: this.#running > 0 } : undefined;
  }

  /** Throws if none is set. */
  command(given: string | undefined): string {
    const { root, testCommand } = this.dryRun.record;
    const command = testCommandOf(root, given ?? testCommand);
    if (command?.includes('\0'))
      throw new Refusal('invalid_request', '.ghost-run-test is not UTF-8 text. Save it as UTF-8.');
    if (command) return command;
    throw new Refusal(
      'not_found',
      'No test command is set. Put one in GHOST_RUN_TEST, or in the file .ghost-run-test.',
    );
  }

  isApproved(given: string | undefined): boolean {
    return this.approvals.has(this.dryRun.record.root, this.command(given));
  }

  /** With `signal`, the test is ended when its caller leaves, and then has no verdict. */
  async verify({ testCommand, approve, remember }: VerifyRequest, signal?: AbortSignal): Promise<Verdict> {
    const { dryRun, approvals } = this;
    const { record } = dryRun;
    const command = this.command(testCommand);
    if (approve !== command && !approvals.has(record.root, command)) {
      throw new Refusal('confirmation_required', `Approve this test command first: ${command}`, { data: { command } });
    }
    if (remember && approve === command) {
      await Promise.all([approvals.remember(record.root, command), dryRun.save({ event: 'test_approved' })]);
    }
    this.#running++;
    try {
      const { log, ...result } = await judgeTest(await dryRun.run({ command: ['/bin/sh', '-c', command] }), signal);
      const masked = (await dryRun.masking()).mask(log);
      record.verdict = { ...result, log: masked, command, version: (await dryRun.changes()).version };
      return record.verdict;
    } finally {
      this.#running--;
      await dryRun.save();
    }
  }
}

async function judgeTest(running: RunningCommand, signal?: AbortSignal): Promise<Omit<Verdict, 'command' | 'version'>> {
  const start = Date.now();
  const limits = { bytes: dryRunLimits.verifyLogBytes, seconds: dryRunLimits.verifySeconds, signal };
  const { exitCode, output, timedOut } = await gatherOutput(running, limits);
  if (signal?.aborted || running.wasInterrupted())
    throw new Refusal('conflict', 'The test was ended before its verdict.');
  const outcome = timedOut ? 'timed_out' : exitCode === 0 ? 'passed' : 'failed';
  const at = Date.now();
  return { outcome, exitCode, log: output, at, milliseconds: at - start };
}
