import type { CallToolResult } from '@modelcontextprotocol/client';
import { type ZodType, z } from 'zod';
import { type AgentTool, agentTool, type ToolCall, textResult } from '../../../platform/calls/agent-tool.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { ParamsOf, ResultOf } from '../../../platform/contract/peer.ts';
import type { Platform } from '../../../platform/platform.ts';
import { awakeTimeout } from '../../../platform/system/awake.ts';
import { secretReference } from '../../../platform/vault/contract/secrets.ts';
import type { Vault } from '../../../platform/vault/types.ts';
import type { Browsers } from '../browsers.ts';
import type { Connections } from '../connections.ts';
import type { ActionResult, Commands, Target } from '../contract/commands.ts';
import { tabLimits } from '../contract/tabs.ts';
import { withoutCredentials } from './addresses.ts';

export type TabSecrets = Pick<Vault, 'mask' | 'maskDeep' | 'lendToSite'>;

/** One call or batch. It stays with one browser, and what it hears from there is masked at once, ahead of any cut or search. */
export interface Session extends ToolCall {
  browserId: string;
  ask<Name extends keyof Commands>(
    name: Name,
    params: Omit<ParamsOf<Commands[Name]>, 'agent'>,
  ): Promise<ResultOf<Commands[Name]>>;
}

export interface TabTool<Input = unknown> {
  name: string;
  description: string;
  input: ZodType<Input>;
  readOnly?: boolean;
  run(input: Input, session: Session): Promise<CallToolResult>;
}

export function tabTool<Input>(tool: TabTool<Input>): TabTool {
  return tool;
}

export const fields = {
  tabId: z.int(),
  ref: z
    .string()
    .trim()
    .regex(/^ref_\d+$/, 'A reference looks like ref_12, and comes from read_page or find.'),
  point: z
    .array(z.number().min(0))
    .length(2)
    .transform((point) => point as [number, number]),
  summary: z.string().optional().describe('What this does, in a few words for the owner'),
};

export function targetOf({ ref, coordinate }: { ref?: string; coordinate?: [number, number] }): Target {
  if (ref) return { ref };
  if (coordinate) return { point: coordinate };
  throw new Refusal('invalid_input', 'Give a ref or a coordinate.');
}

export function notesOf({ notes }: ActionResult): string[] {
  return notes.map((note) => note.replace(/https?:\S+/g, withoutCredentials));
}

export function done(result: ActionResult): CallToolResult {
  return textResult(['Done.', ...notesOf(result)].join('\n'));
}

/** Their replies are pictures, in which text cannot be masked. */
const pictureCommands = new Set<keyof Commands>(['screenshot', 'exportGif']);

export function toolServer(
  platform: Platform,
  browsers: Browsers,
  connections: Connections,
  secrets: TabSecrets,
): (tool: TabTool) => AgentTool {
  function open({ agent, signal: cancelled, alsoMask, runStep }: ToolCall): Session {
    const browserId = browsers.chosen(agent.id);
    if (!browserId)
      throw new Refusal('conflict', 'No browser is chosen. Use list_connected_browsers and select_browser.');
    const signal = AbortSignal.any([cancelled, awakeTimeout(tabLimits.callSeconds * 1000)]);
    return {
      ...{ agent, signal, browserId, alsoMask, runStep },
      async ask(name, params) {
        const peer = await connections.reach(browserId, signal);
        platform.pause.refuseIfOn();
        if (platform.agents.isRevoked(agent.id)) throw new Refusal('forbidden', 'The owner has revoked this agent.');
        const result = await peer.request(name, { ...params, agent } as never, signal).catch((error: Refusal) => {
          throw new Refusal(error.code, secrets.mask(error.message), error.details);
        });
        return (pictureCommands.has(name) ? result : secrets.maskDeep(result)) as never;
      },
    };
  }
  return (tool) => agentTool({ ...tool, run: (input, call) => tool.run(input, open(call)) });
}

export const referenceMessage =
  '{{secret:NAME}} would be entered letter by letter. Use form_input with secret: "NAME" on a password field.';

/** Commands take a secret that way, so agents try it here, and would send a wrong password. */
export function isOnlyReference(text: string): boolean {
  return text.trim() !== '' && text.replace(secretReference, '').trim() === '';
}
