import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import { describedBy, type Entries, loosensIf, loosensNothing } from '../../platform/doors/loosening.ts';
import { seenField } from '../../platform/doors/seen.ts';
import type { Toolbox } from '../servers/api.ts';
import type { LifetimeCeilings } from './ceilings.ts';
import type { LinkRequest, ToolPage } from './contract/links.ts';
import { editLoosens } from './links/edit-loosens.ts';
import type { LinkRow, LinkTable } from './links/link-table.ts';
import { type Links, linkActions } from './links/links.ts';
import { termsFor } from './links/terms.ts';
import type { Views } from './links/views.ts';
import type { Activity } from './runs/activity.ts';
import { linkEditSchema, linkRequestSchema, namedLinksSchema } from './schemas.ts';
import { searchTools } from './tool-search.ts';

export interface OwnerRoutesOptions {
  links: Links;
  table: LinkTable;
  views: Views;
  activity: Activity;
  ceilings: LifetimeCeilings;
  toolbox: Toolbox;
}

type ById = { Params: { id: string } };

const count = z.coerce.number().int().min(1);
const linkPageSchema = z.object({
  show: z.enum(['open', 'ended', 'all']).default('all'),
  before: z.string().optional(),
  limit: count.optional(),
});
const toolPageSchema = z.object({ query: z.string().default(''), limit: count });
const runPageSchema = z.object({
  link: z.string().optional(),
  before: count.optional(),
  limit: count.max(1000).default(50),
});

const ceilingRequestSchema = z.object({
  params: z.object({ name: z.enum(['execution', 'generation']) }),
  body: z.object({ ...seenField, limit: z.int().min(0) }),
});

export function ownerRoutes(
  app: FastifyInstance,
  { links, table, views, activity, ceilings, toolbox }: OwnerRoutesOptions,
): void {
  function describeNew(request: LinkRequest & { holders?: string[] }): Entries {
    const { toolId, localOnly, ...asked } = request;
    const tool = links.tool(toolId);
    return { tool: tool.id, public: !localOnly, risk: tool.risk, ...termsFor(tool, request), ...asked };
  }
  function describeLink({ params }: { params: unknown }): Entries {
    const { title, holder, toolId, localOnly } = links.get((params as ById['Params']).id);
    return { link: title, holders: holder ?? undefined, tool: toolId, public: !localOnly };
  }

  app.get('/tools', () => toolbox.list().map(views.listed));
  app.get('/tools/page', (request): ToolPage => {
    const { query, limit } = toolPageSchema.parse(request.query);
    const all = toolbox.list();
    const found = searchTools(all, query);
    const held = all.filter(({ obstacle }) => obstacle === 'held').length;
    return { tools: found.slice(0, limit).map(views.listed), found: found.length, held };
  });

  app.post('/links/preview', loosensNothing, async ({ body }) => {
    const request = linkRequestSchema.parse(body);
    await toolbox.survey(links.tool(request.toolId));
    return views.preview(links.tool(request.toolId), request);
  });
  const newLink = describedBy(({ body }) => describeNew(linkRequestSchema.parse(body)));
  const newLinks = describedBy(({ body }) => describeNew(namedLinksSchema.parse(body)));
  app.post('/links', newLink, async ({ body }) => {
    const [link] = await links.create(linkRequestSchema.parse(body));
    return views.forOwner(link as LinkRow);
  });
  app.post('/links/named', newLinks, async ({ body }) => {
    const { holders, ...request } = namedLinksSchema.parse(body);
    return (await links.create(request, holders)).map(views.forOwner);
  });
  app.get('/links', ({ query }) => {
    const { before, ...page } = linkPageSchema.parse(query);
    return table.page({ ...page, before: before ? links.get(before).seq : undefined }).map(views.forOwner);
  });
  app.get<ById>('/links/:id', ({ params }) => views.forOwner(links.get(params.id)));
  const mayLoosenLink = loosensIf(
    ({ params, body }) => {
      const link = links.get((params as ById['Params']).id);
      return editLoosens(linkEditSchema.parse(body), link, table.rulesOf(link));
    },
    (request) => ({ ...describeLink(request), ...linkEditSchema.parse(request.body) }),
  );
  app.patch<ById>('/links/:id', mayLoosenLink, async ({ params, body }) =>
    views.forOwner(await links.edit(params.id, linkEditSchema.parse(body))),
  );
  for (const action of linkActions) {
    app.post<ById>(
      `/links/:id/${action}`,
      loosensIf(() => action === 'resume', describeLink),
      async ({ params }) => views.forOwner(await links.act(params.id, action)),
    );
  }

  app.get<ById>('/links/:id/usage', ({ params }) => activity.usage(links.get(params.id)));
  app.get('/runs', ({ query }) => {
    const { link, ...page } = runPageSchema.parse(query);
    return activity.runs({ ...page, link: link ? links.get(link) : undefined });
  });

  app.get('/ceilings', () => ceilings.all());
  const mayRaiseCeiling = loosensIf((request) => {
    const { params, body } = ceilingRequestSchema.parse(request);
    return body.limit > ceilings.all()[params.name].limit;
  });
  app.put('/ceilings/:name', mayRaiseCeiling, async (request) => {
    const { params, body } = ceilingRequestSchema.parse(request);
    refuseIfMoved(body.seen, { limit: ceilings.all()[params.name].limit });
    await ceilings.set(params.name, body.limit);
    return ceilings.all();
  });
}
