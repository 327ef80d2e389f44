import type { CallToolResult } from '@modelcontextprotocol/client';
import { prettifyError, z } from 'zod';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { tabLimits } from '../contract/tabs.ts';
import { type TabTool, tabTool } from './tab-tool.ts';

/** Each step meets the checks and guards that a call of that tool would. */
export function batchTool(tools: TabTool[]): TabTool {
  return tabTool({
    name: 'browser_batch',
    description: 'Run several tab tools in order, in one call. It stops at the first error.',
    input: z.object({
      actions: z
        .array(z.object({ name: z.string(), input: z.record(z.string(), z.unknown()).default({}) }))
        .min(1)
        .max(tabLimits.batchSteps),
    }),
    async run({ actions }, session) {
      const steps = actions.map(({ name, input }, index) => {
        const label = `Step ${index + 1} (${name})`;
        const tool = tools.find((each) => each.name === name.replace(/^mcp__\w+?__/, ''));
        if (!tool) throw new Refusal('invalid_input', `${label} is not a tool that a batch can run. Nothing has run.`);
        const { error } = tool.input.safeParse(input);
        if (error)
          throw new Refusal('invalid_input', `${label} is not valid. Nothing has run.\n${prettifyError(error)}`);
        const step = { name: tool.name, args: input as JsonObject, signal: session.signal };
        return { label, run: () => session.runStep(step, (args) => tool.run(tool.input.parse(args), session)) };
      });
      const content: CallToolResult['content'] = [];
      for (const { label, run } of steps) {
        try {
          content.push({ type: 'text', text: `${label}:` }, ...(await run()).content);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          const stopped = new Refusal(
            error.code,
            `${label} failed, and no later step has run. ${error.message}`,
            error.details,
          );
          return { isError: true, content: [...content, ...stopped.asToolResult.content] };
        }
      }
      return { content };
    },
  });
}
