import type { PublicAddress } from '../../../platform/address/public-address.ts';
import type { Origins } from '../../../platform/feature.ts';
import { LOANS_SHOWN, type Loans } from '../../../platform/overview/contract/overview.ts';
import type { Tool, Toolbox } from '../../servers/api.ts';
import type { GuestLink, Link, LinkPreview, ListedTool } from '../contract/links.ts';
import type { LinkRequest } from '../contract/requests.ts';
import { compileInputs, missingFolders, outlineInputs, sensitiveInputs } from '../inputs/index.ts';
import type { LinkRow, LinkTable } from './link-table.ts';
import { scopeOf } from './scopes.ts';
import type { StatusOf } from './status.ts';
import { termsFor } from './terms.ts';
import type { Tokens } from './tokens.ts';

export interface ViewsOptions {
  table: LinkTable;
  tokens: Tokens;
  statusOf: StatusOf;
  toolbox: Toolbox;
  address: PublicAddress;
  origins(): Origins;
}

/** How links and tools are shown to each party. */
export interface Views {
  forOwner(link: LinkRow): Link;
  /** The link must not have ended. */
  forGuest(link: LinkRow): GuestLink;
  preview(tool: Tool, request: LinkRequest): LinkPreview;
  listed(tool: Tool): ListedTool;
  loans(): Loans;
}

export function createViews({ table, tokens, statusOf, toolbox, address, origins }: ViewsOptions): Views {
  const listings = new WeakMap<Tool, ListedTool>();
  const hasStableAddress = (localOnly: unknown): boolean => Boolean(localOnly) || address.status().stableApi;

  function listed(tool: Tool): ListedTool {
    const { inputSchema, availability, ceiling, ...summary } = tool;
    if (!listings.has(tool)) listings.set(tool, { ...summary, sensitiveInputs: sensitiveInputs(tool) });
    return listings.get(tool) as ListedTool;
  }

  return {
    listed,

    loans: () => ({
      kind: 'link',
      heading: 'Links',
      count: table.countOpen(),
      newest: table.page({ show: 'open', limit: LOANS_SHOWN }).map(({ id, title, holder, expiresAt }) => ({
        name: title,
        holder: holder ?? undefined,
        until: expiresAt,
        page: ['links', id],
      })),
    }),

    forOwner(link) {
      const { id, toolId, title, description, runsLimit, runsUsed, ratePerMinute, parallel, createdAt, expiresAt } =
        link;
      const { status, hold, confinementHold, fit, toolAvailable } = statusOf(link);
      const localBase = `${link.localOnly ? origins().local : origins().guest}/s`;
      const base = (!link.localOnly && address.status().linkBase) || localBase;
      const token = tokens.of(link);
      return {
        id,
        url: `${base}#${token}`,
        status,
        runsUsed,
        runsLimit,
        toolId,
        title,
        description,
        holder: link.holder ?? undefined,
        localUrl: `${localBase}#${token}`,
        localOnly: link.localOnly === 1,
        trialUrl: `${origins().local}/s#${tokens.forTrial(link)}`,
        hold,
        confinementHold,
        reach: fit && toolbox.reachOf(fit.tool, fit.scope),
        toolAvailable,
        ratePerMinute,
        parallel,
        askEachRun: link.askEachRun === 1,
        inputs: table.rulesOf(link),
        createdAt,
        expiresAt,
      };
    },

    forGuest(link) {
      const { status, fit, toolAvailable } = statusOf(link);
      return {
        title: link.title,
        description: link.description,
        schema: fit?.inputs.guestSchema ?? {},
        status: status as GuestLink['status'],
        toolAvailable,
        runsLeft: link.runsLimit - link.runsUsed,
        askEachRun: link.askEachRun === 1,
        expiresAt: new Date(link.expiresAt).toISOString(),
        stableAddress: hasStableAddress(link.localOnly),
      };
    },

    preview(tool, request) {
      const { title, description, runsLimit, lifeSeconds, askEachRun, inputs } = termsFor(tool, request);
      const { guestSchema, problems } = compileInputs(tool, inputs);
      const scope = scopeOf(tool, inputs);
      const guest: GuestLink = {
        title,
        description,
        schema: guestSchema,
        status: 'active',
        toolAvailable: true,
        runsLeft: runsLimit,
        askEachRun,
        expiresAt: new Date(Date.now() + lifeSeconds * 1000).toISOString(),
        stableAddress: hasStableAddress(request.localOnly),
      };
      return {
        tool: listed(tool),
        guest,
        outline: outlineInputs(tool),
        problems: [...problems, ...missingFolders(inputs)],
        reach: toolbox.reachOf(tool, scope),
        confinementHold: toolbox.holdOf(tool, scope),
      };
    },
  };
}
