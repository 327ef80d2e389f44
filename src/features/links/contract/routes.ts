import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import { seenField } from '../../../platform/doors/seen.ts';
import { concealFixedValues } from '../conceal.ts';
import { count, linkEditSchema, linkRequestSchema, namedLinksSchema } from '../schemas.ts';
import type { Ceilings, Link, LinkPreview, ListedTool, ToolPage, UsageByHour } from './links.ts';
import type { RunRecord } from './runs.ts';

export const toolRoutes = {
  list: route('GET', '/tools', { reply: typed<ListedTool[]>(), topics: ['tools'] }),
  search: route('GET', '/tools/page', {
    query: z.object({ query: z.string().default(''), limit: count }),
    reply: typed<ToolPage>(),
    topics: ['tools'],
  }),
};

export const linkRoutes = {
  /** Newest first. `before` is a link's id. */
  list: route('GET', '/links', {
    query: z.object({
      show: z.enum(['open', 'ended', 'all']).default('all'),
      before: z.string().optional(),
      limit: count.optional(),
    }),
    reply: typed<Link[]>(),
    topics: ['links', 'runs', 'tools', 'servers'],
  }),
  get: route('GET', '/links/:id', { reply: typed<Link>(), topics: ['links', 'runs', 'tools', 'servers'] }),
  usage: route('GET', '/links/:id/usage', { reply: typed<UsageByHour>(), topics: ['runs'] }),
  preview: route('POST', '/links/preview', {
    body: linkRequestSchema,
    reply: typed<LinkPreview>(),
    loosens: false,
  }),
  create: route('POST', '/links', {
    body: linkRequestSchema,
    reply: typed<Link>(),
    sentence: 'sign.links.create',
    secrets: { inputs: concealFixedValues },
  }),
  /** One link for each holder, all or none. */
  createNamed: route('POST', '/links/named', {
    body: namedLinksSchema,
    reply: typed<[Link, ...Link[]]>(),
    sentence: 'sign.links.create_named',
    secrets: { inputs: concealFixedValues },
  }),
  edit: route('PATCH', '/links/:id', {
    body: linkEditSchema,
    reply: typed<Link>(),
    loosens: 'depends',
    sentence: 'sign.links.edit',
    secrets: { inputs: concealFixedValues, ruleChanges: concealFixedValues },
  }),
  pause: route('POST', '/links/:id/pause', { reply: typed<Link>(), loosens: false }),
  resume: route('POST', '/links/:id/resume', { reply: typed<Link>(), sentence: 'sign.links.resume' }),
  rotate: route('POST', '/links/:id/rotate', { reply: typed<Link>(), loosens: false }),
  close: route('POST', '/links/:id/close', { reply: typed<Link>(), loosens: false }),
  /** Of one link or all, newest first. `before` is a run's `sequence`. */
  runs: route('GET', '/runs', {
    query: z.object({ link: z.string().optional(), before: count.optional(), limit: count.max(1000).default(50) }),
    reply: typed<RunRecord[]>(),
    topics: ['runs', 'links'],
  }),
};

export const ceilingRoutes = {
  list: route('GET', '/ceilings', { reply: typed<Ceilings>(), topics: ['ceilings', 'runs'] }),
  set: route('PUT', '/ceilings/:name', {
    params: z.object({ name: z.enum(['execution', 'generation']) }),
    body: z.object({ ...seenField, limit: z.int().min(0) }),
    reply: typed<Ceilings>(),
    loosens: 'depends',
    sentence: 'sign.ceilings.raise',
  }),
};
