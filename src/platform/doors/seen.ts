import { z } from 'zod';

/** Spread into the schema of an owner's request that is an `Edit`. */
export const seenField = { seen: z.record(z.string(), z.json()).optional() };
