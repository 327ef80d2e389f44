import { z } from 'zod';
import type { Decision } from './contract/approvals.ts';

export const decisionSchema = z.strictObject({
  digest: z.string(),
  narrow: z.record(z.string(), z.json()).optional(),
}) satisfies z.ZodType<Decision>;
