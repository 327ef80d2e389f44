import { resolve } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Agent } from '../../platform/agents/agents.ts';
import type { Approval } from '../../platform/approvals/contract/approvals.ts';
import { type AgentTool, agentTool, dataResult, type ToolCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { Asking } from './asking.ts';
import { gatherOutput } from './confine/gather.ts';
import { changesUnder } from './contract/changes.ts';
import { dryRunLimits } from './contract/dry-runs.ts';
import type { OpenDryRun } from './dry-run.ts';
import type { DryRuns } from './dry-runs.ts';
import { loanScopeOf } from './loans.ts';
import { askSchema, commandSchema } from './schemas.ts';

const OUTPUT_BYTES = 48 * 1024;
const CHANGES_SHOWN = 200;
const folder = z.string().describe("The project folder's absolute path.");

/**
 * For an agent that has no shell of its own. A command can read all of its folder,
 * so these reach only a dry run that the owner has lent to this agent.
 */
export function dryRunTools(dryRuns: () => Promise<DryRuns>, asking: Asking): AgentTool[] {
  async function lentTo(agent: Agent, given: string): Promise<OpenDryRun | undefined> {
    const runs = await dryRuns();
    const root = runs.rootFor({ root: given });
    return runs.all(agent).find(({ record }) => record.root === root && record.scope === loanScopeOf(agent.id));
  }

  async function begun(agent: Agent, root: string): Promise<OpenDryRun> {
    const run = await lentTo(agent, root);
    if (run) return run;
    throw new Refusal('not_found', 'You have no dry run of that folder. Begin one with dry_run_exec.');
  }

  return [
    agentTool({
      name: 'dry_run_exec',
      description:
        'Runs a shell command in a dry run of a folder: its changes are kept aside until the owner applies them, and it has no network. The first call for a folder asks the owner; repeat it once they agree.',
      input: z.strictObject({
        folder,
        command: z.string().min(1),
        cwd: z.string().default('.').describe('Relative to the folder.'),
        timeoutSeconds: z.int().min(1).max(dryRunLimits.verifySeconds).default(50),
        askAgain: z.boolean().default(false).describe('After a no, and only if the owner tells you to ask again.'),
      }),
      async run(input, { agent, signal, alsoMask }) {
        const lent = await lentTo(agent, input.folder);
        const run =
          lent?.record.state === 'on'
            ? lent
            : await asking.start({ root: input.folder, scope: loanScopeOf(agent.id) }, agent, input.askAgain);
        const request = commandSchema.parse({
          command: ['/bin/sh', '-c', input.command],
          cwd: resolve(run.record.root, input.cwd),
        });
        const limits = { bytes: OUTPUT_BYTES, seconds: input.timeoutSeconds, signal };
        (await run.masking()).refuseMarkers(input.command);
        return maskedData(run, alsoMask, await gatherOutput(await run.run(request), limits));
      },
    }),
    agentTool({
      name: 'dry_run_changes',
      description:
        "Lists a dry run's changes with their risk, what it blocked, and how your requests stand. With a file's path, gives that file's diff.",
      input: z.strictObject({ folder, path: z.string().optional().describe('Relative to the folder.') }),
      readOnly: true,
      async run({ folder: root, path }, { agent, alsoMask }) {
        const run = await begun(agent, root);
        const changes = changesUnder((await run.changes()).changes, path ? [path] : []);
        const exact = changes.find((change) => change.path === path);
        if (exact) return maskedData(run, alsoMask, await run.detail(exact.id));
        const shown = changes.slice(0, CHANGES_SHOWN).map(({ id, before, after, ...change }) => change);
        const { confinement, blocked, verdict, failure } = run.view();
        const requests = asking.requestsOf(run, agent).map(statusOf);
        return maskedData(run, alsoMask, {
          confinement,
          count: changes.length,
          changes: shown,
          blocked,
          verdict,
          failure,
          requests,
        });
      },
    }),
    agentTool({
      name: 'dry_run_ask',
      description:
        "Asks the owner to apply or discard a dry run's changes, run the project's tests in it, allow it hosts or private paths, or switch it off. It is carried out when they agree; dry_run_changes shows their answer and the result.",
      input: z.strictObject({
        folder,
        action: z.enum(['apply', 'discard', 'verify', 'allow', 'off']),
        paths: z
          .array(z.string())
          .optional()
          .describe('For apply, where the default is all changes. For allow, absolute paths to read.'),
        hosts: z.array(z.string()).optional().describe('For allow, such as a package registry.'),
      }),
      async run({ folder: root, ...request }, { agent, signal, alsoMask }) {
        const run = await begun(agent, root);
        return maskedData(run, alsoMask, await asking.ask(run, askSchema.parse(request), agent, signal));
      },
    }),
  ];
}

async function maskedData(run: OpenDryRun, alsoMask: ToolCall['alsoMask'], data: object): Promise<CallToolResult> {
  alsoMask((await run.masking()).env);
  return dataResult(data);
}

function statusOf({ id, kind, state, failure }: Approval): object {
  return { approvalId: id, action: kind.replace('dry_run_', ''), status: state, failure };
}
