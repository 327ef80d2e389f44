import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Toolbox } from '../servers/api.ts';
import type { GuestReach } from '../servers/contract/confinement.ts';
import type { Risk } from '../servers/contract/tools.ts';
import { rulesFixing } from './contract/inputs.ts';
import type { Links } from './links/links.ts';
import { scopeOf } from './links/scopes.ts';
import { surveyTool } from './links/terms.ts';

/** What an agent asks to share. */
export type ShareAction = {
  tool: string;
  risk: Risk;
  /** Of the tool's definition when it was asked for. */
  fingerprint: string;
  title: string;
  description: string;
  /** By pointer. */
  fixed: JsonObject;
  runs: number;
  lifeSeconds: number;
  public: boolean;
};

/** What guests would reach through the link that a request asks for. Nothing for any other request. */
async function requestedReach(toolbox: Toolbox, action: ShareAction): Promise<GuestReach | undefined> {
  const tool = toolbox.find(action.tool);
  if (!tool) return undefined;
  const rules = rulesFixing(action.fixed);
  await surveyTool(toolbox, tool, rules);
  return toolbox.reachOf(tool, scopeOf(tool, rules));
}

/** Approving makes the link, whose life starts then. The outcome is its id. */
export function openShareRequests(
  platform: Platform<'approvals'>,
  links: Links,
  toolbox: Toolbox,
): ApprovalRequests<ShareAction> {
  return platform.approvals.of<ShareAction>({
    name: 'share',
    title: ({ tool, public: isPublic }) => `Share ${tool} ${isPublic ? 'by a public link' : 'on this computer only'}`,
    effect: (action) => requestedReach(toolbox, action),
    narrowable: ['runs', 'lifeSeconds', 'public'],
    obsolete: ({ tool, fingerprint }) =>
      links.tool(tool).fingerprint === fingerprint
        ? undefined
        : new Refusal('tool_changed', 'The tool has changed since this was asked. The agent must ask again.'),
    grant({ action, asker }) {
      const request = {
        toolId: action.tool,
        title: action.title,
        description: action.description,
        inputs: rulesFixing(action.fixed),
        runsLimit: action.runs,
        lifeSeconds: action.lifeSeconds,
        localOnly: !action.public,
        confirm: action.fingerprint,
        ceiling: 'keep',
      } as const;
      return links.insert(request, [null], asker.id)[0];
    },
  });
}
