import type { FastifyInstance } from 'fastify';
import { refuseIfMoved } from '../../platform/contract/edits.ts';
import type { Entries } from '../../platform/doors/loosening.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Toolbox } from '../servers/api.ts';
import type { LifetimeCeilings } from './ceilings.ts';
import type { Link } from './contract/links.ts';
import type { LinkRequest } from './contract/requests.ts';
import { ceilingRoutes, linkRoutes, toolRoutes } from './contract/routes.ts';
import { editLoosens } from './links/edit-loosens.ts';
import type { LinkRow, LinkTable } from './links/link-table.ts';
import { type Links, linkActions } from './links/links.ts';
import { surveyTool, termsFor } from './links/terms.ts';
import type { Views } from './links/views.ts';
import type { Activity } from './runs/activity.ts';
import { searchTools } from './tool-search.ts';

export interface OwnerRoutesOptions {
  links: Links;
  table: LinkTable;
  views: Views;
  activity: Activity;
  ceilings: LifetimeCeilings;
  toolbox: Toolbox;
}

export function ownerRoutes(
  app: FastifyInstance,
  { links, table, views, activity, ceilings, toolbox }: OwnerRoutesOptions,
): void {
  function describeNew({ body }: { body: LinkRequest }): Entries {
    const { toolId, localOnly, ...asked } = body;
    const tool = links.tool(toolId);
    return { tool: tool.id, public: !localOnly, risk: tool.risk, ...termsFor(tool, body), ...asked };
  }
  function describeLink({ params }: { params: { id: string } }): Entries {
    const { title, holder, toolId, localOnly } = links.get(params.id);
    return { link: title, holders: holder ?? undefined, tool: toolId, public: !localOnly };
  }

  serve(app, toolRoutes.list, () => toolbox.list().map(views.listed));
  serve(app, toolRoutes.search, ({ query: { query, limit } }) => {
    const all = toolbox.list();
    const found = searchTools(all, query);
    const held = all.filter(({ obstacle }) => obstacle === 'held').length;
    return { tools: found.slice(0, limit).map(views.listed), found: found.length, held };
  });

  serve(app, linkRoutes.preview, async ({ body }) => {
    await surveyTool(toolbox, links.tool(body.toolId), body.inputs);
    return views.preview(links.tool(body.toolId), body);
  });
  serve(app, linkRoutes.create, async ({ body }) => views.forOwner((await links.create(body))[0] as LinkRow), {
    describe: describeNew,
  });
  serve(
    app,
    linkRoutes.createNamed,
    async ({ body: { holders, ...request } }) =>
      (await links.create(request, holders)).map(views.forOwner) as [Link, ...Link[]],
    { describe: describeNew },
  );
  serve(app, linkRoutes.list, ({ query: { before, ...page } }) =>
    table.page({ ...page, before: before ? links.get(before).seq : undefined }).map(views.forOwner),
  );
  serve(app, linkRoutes.get, ({ params }) => views.forOwner(links.get(params.id)));
  serve(app, linkRoutes.edit, async ({ params, body }) => views.forOwner(await links.edit(params.id, body)), {
    loosens({ params, body }) {
      const link = links.get(params.id);
      return editLoosens(body, link, table.rulesOf(link));
    },
    describe: (checked) => ({ ...describeLink(checked), ...checked.body }),
  });
  for (const action of linkActions) {
    serve(app, linkRoutes[action], async ({ params }) => views.forOwner(await links.act(params.id, action)), {
      describe: describeLink,
    });
  }
  serve(app, linkRoutes.usage, ({ params }) => activity.usage(links.get(params.id)));
  serve(app, linkRoutes.runs, ({ query: { link, ...page } }) =>
    activity.runs({ ...page, link: link ? links.get(link) : undefined }),
  );

  serve(app, ceilingRoutes.list, ceilings.all);
  serve(
    app,
    ceilingRoutes.set,
    async ({ params, body }) => {
      refuseIfMoved(body.seen, { limit: ceilings.all()[params.name].limit });
      await ceilings.set(params.name, body.limit);
      return ceilings.all();
    },
    { loosens: ({ params, body }) => body.limit > ceilings.all()[params.name].limit },
  );
}
