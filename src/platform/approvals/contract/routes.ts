import { z } from 'zod';
import { route, typed } from '../../contract/route.ts';
import type { Approval, Decision } from './approvals.ts';

export const approvalRoutes = {
  list: route('GET', '/approvals', {
    query: z.object({
      show: z.enum(['pending', 'settled']).default('pending'),
      before: z.string().optional(),
      limit: z.coerce.number().int().min(1).max(1000).default(50),
    }),
    reply: typed<Approval[]>(),
    topics: ['approvals'],
  }),
  /** Holds its answer for up to `wait` seconds while the request is being carried out. */
  get: route('GET', '/approvals/:id', {
    query: z.object({ wait: z.coerce.number().min(0).default(0) }),
    reply: typed<Approval>(),
    topics: ['approvals'],
  }),
  /** The signing page shows the request itself, under its own title. */
  approve: route('POST', '/approvals/:id/approve', {
    body: z.strictObject({
      digest: z.string(),
      narrow: z.record(z.string(), z.json()).optional(),
    }) satisfies z.ZodType<Decision>,
    reply: typed<Approval>(),
    sentence: 'approve',
  }),
  deny: route('POST', '/approvals/:id/deny', { reply: typed<Approval>(), loosens: false }),
};
