import { z } from 'zod';
import type { ReachStatus } from '../../platform/address/contract/reach.ts';
import type { PublicAddress } from '../../platform/address/public-address.ts';
import type { Approval } from '../../platform/approvals/contract/approvals.ts';
import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { childPointer, type JsonObject } from '../../platform/contract/json.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Tool, Toolbox } from '../servers/api.ts';
import type { LifetimeCeilings } from './ceilings.ts';
import { rulesFixing } from './contract/inputs.ts';
import { linkLimits } from './contract/limits.ts';
import type { LinkRow, LinkTable } from './links/link-table.ts';
import type { Links } from './links/links.ts';
import { refuseUnfitRules, refuseUnshareable, termsFor } from './links/terms.ts';
import type { Views } from './links/views.ts';
import type { ShareAction } from './share-requests.ts';
import { searchTools } from './tool-search.ts';

const DRAFTS_LISTED = 100;

export interface AgentToolsOptions {
  requests: ApprovalRequests<ShareAction>;
  links: Links;
  table: LinkTable;
  views: Views;
  toolbox: Toolbox;
  ceilings: LifetimeCeilings;
  address: PublicAddress;
}

const shareInput = z.strictObject({
  tool_id: z.string().describe('As sharelet_list_tools gives it.'),
  title: z.string().trim().min(1).max(limits.titleLength).describe('What guests see as the name.'),
  description: z.string().trim().max(linkLimits.descriptionLength).optional().describe('What guests see below it.'),
  fixed_args: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Inputs that guests neither see nor set, by name or JSON Pointer. Required sensitive inputs need one.'),
  style_notes: z.string().max(300).optional().describe('For image recipes.'),
  max_calls: z.int().min(1).max(100).default(5),
  expires_seconds: z.int().min(60).max(86_400).default(3600).describe('Counted from approval.'),
  public: z.boolean().default(false).describe('False keeps the link on this computer.'),
  reason: z.string().max(1000).optional().describe('Why you ask, for the owner.'),
});

/** What an agent can do about links: look, ask, and end its own. */
export function shareAgentTools(parts: AgentToolsOptions): AgentTool[] {
  const { requests, links, table, views, toolbox, ceilings, address } = parts;

  function shareOf(link: LinkRow): object {
    const { id, title, status, runsLimit, runsUsed, url, localOnly, expiresAt } = views.forOwner(link);
    return {
      id,
      title,
      status,
      remaining: runsLimit - runsUsed,
      max_calls: runsLimit,
      ...(status !== 'closed' && addressFor(url, localOnly, address.status())),
      public_enabled: !localOnly,
      expires_at: new Date(expiresAt).toISOString(),
    };
  }

  function toolOf(tool: Tool): object {
    const { id, title, description, risk, shareable, reason, sensitiveInputs } = views.listed(tool);
    const inputs = { input_schema: tool.inputSchema, sensitive_inputs: sensitiveInputs };
    return { id, title, description, risk, shareable, reason, ...(shareable && inputs) };
  }

  function connections(): object[] {
    const servers = new Map(toolbox.list().map(({ server, availability }) => [server, availability !== 'down']));
    return [...servers].map(([name, available]) => ({ name, available }));
  }

  return [
    agentTool({
      name: 'sharelet_list_tools',
      description: "Lists the tools on the owner's computer, and whether each can be shared as a link.",
      input: z.object({ query: z.string().default('').describe('Keeps only tools that hold these words.') }),
      readOnly: true,
      run: ({ query }) =>
        dataResult({
          tools: searchTools(toolbox.list(), query)
            // Text that the owner has yet to accept, even a name, could be written to steer a model.
            .filter(({ obstacle }) => obstacle !== 'held')
            .map(toolOf),
          held_for_review: toolbox.list().filter(({ obstacle }) => obstacle === 'held').length,
          connections: connections(),
          image_provider_configured: toolbox.list().some((tool) => tool.ceiling === 'generation' && tool.shareable),
        }),
    }),
    agentTool({
      name: 'sharelet_create_share',
      description:
        'Asks the owner to share a tool as a link. Returns a pending draft and no link. The owner has an hour to answer; sharelet_list_shares then shows the link.',
      input: shareInput,
      async run(input, { agent }) {
        if (input.public && agent.localOnly) {
          throw new Refusal('forbidden', 'This agent may ask only for links that stay on this computer.');
        }
        const action = actionOf(links.tool(input.tool_id), input);
        return dataResult({ draft: draftOf(await requests.ask({ asker: agent, action, words: input.reason })) });
      },
    }),
    agentTool({
      name: 'sharelet_list_shares',
      exact: ['url'],
      description: 'Lists the links that you asked for and got, and your latest drafts with their status.',
      input: z.object({}),
      readOnly: true,
      run: (_input, { agent }) =>
        dataResult({
          shares: table.askedBy(agent.id).map(shareOf),
          drafts: requests.ofAsker(agent.id, DRAFTS_LISTED).map(draftOf),
        }),
    }),
    agentTool({
      name: 'sharelet_revoke_share',
      description: 'Closes, for good, a link that you asked for.',
      input: z.object({ share_id: z.string() }),
      async run({ share_id }, { agent }) {
        if (!table.askedBy(agent.id).some(({ id }) => id === share_id)) {
          throw new Refusal('forbidden', 'You can revoke only links that you asked for.');
        }
        await links.act(share_id, 'close', agent.name);
        return dataResult({ ok: true });
      },
    }),
    agentTool({
      name: 'sharelet_connection_status',
      description: 'Says whether guests elsewhere can reach this computer, and how much of the overall limits is used.',
      input: z.object({}),
      readOnly: true,
      run() {
        const { via, state, stableLinks, problem } = address.status();
        const { execution, generation } = ceilings.all();
        const connection = { via, state, stable: stableLinks, problem: problem?.code };
        return dataResult({ connection, connections: connections(), usage: execution, image_allowance: generation });
      },
    }),
  ];
}

/** An agent passes on whatever it is given, so a public link has no `url` until there is a public one. */
function addressFor(
  url: string,
  localOnly: boolean,
  { linkBase, state }: ReachStatus,
): { url?: string; note?: string } {
  if (localOnly) return { url, note: "This link opens only on the owner's computer." };
  if (linkBase && state !== 'unreachable') return { url };
  if (state === 'idle') return {};
  const note =
    state === 'opening'
      ? 'The public address is being opened. List again in a few seconds.'
      : 'Guests cannot reach this computer now. The owner can find out why with "sharelet doctor".';
  return { url: linkBase && url, note };
}

/** Refuses now whatever could not be approved later. */
function actionOf(tool: Tool, input: z.infer<typeof shareInput>): ShareAction {
  const given = { ...input.fixed_args, ...(input.style_notes && { style_notes: input.style_notes }) };
  const fixed = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name.startsWith('/') ? name : childPointer('', name), value]),
  ) as JsonObject;
  refuseUnshareable(tool);
  refuseUnfitRules(tool, rulesFixing(fixed));
  return {
    tool: tool.id,
    risk: tool.risk,
    title: input.title,
    description: termsFor(tool, { toolId: tool.id, description: input.description }).description,
    fixed,
    runs: input.max_calls,
    lifeSeconds: input.expires_seconds,
    public: input.public,
    fingerprint: tool.fingerprint,
  };
}

function draftOf({ id, state, action, outcome, failure, expiresAt }: Approval<ShareAction>): object {
  return {
    id,
    status: state === 'denied' ? 'rejected' : state,
    tool_id: action.tool,
    title: action.title,
    share_id: outcome,
    failure,
    answer_by: state === 'pending' ? new Date(expiresAt).toISOString() : undefined,
  };
}
