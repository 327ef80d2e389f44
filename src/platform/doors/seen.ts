import { z } from 'zod';
import type { Parts } from '../contract/edits.ts';

/** Spread into the schema of an owner's request that is an `Edit`. */
export const seenField = {
  seen: z.record(z.string(), z.json().optional()).optional() as z.ZodOptional<z.ZodType<Parts, Parts>>,
};
