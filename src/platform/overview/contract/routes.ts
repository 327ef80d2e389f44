import { z } from 'zod';
import { route, typed } from '../../contract/route.ts';
import type { Finding, Overview } from './overview.ts';

export const overviewRoutes = {
  get: route('GET', '/overview', { reply: typed<Overview>(), topics: ['*'] }),
  findings: route('GET', '/findings', { reply: typed<Finding[]>() }),
  pause: route('GET', '/pause', { reply: typed<{ paused: boolean }>(), topics: ['pause'] }),
  setPause: route('PUT', '/pause', {
    body: z.strictObject({ paused: z.boolean() }),
    reply: typed<{ paused: boolean }>(),
    loosens: 'depends',
    sentence: 'sign.resume-all',
  }),
};
