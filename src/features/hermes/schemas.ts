import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../../platform/contract/json.ts';
import { serverLimits } from '../servers/contract/servers.ts';

const object = z.custom<JsonObject>(isJsonObject);
const toolSchema = z.object({
  name: z.string(),
  toolset: z.string(),
  schema: object,
  digest: z.string(),
  sourceFile: z.string().nullish(),
  hints: object.optional(),
});
/** The tools that one Hermes process has. */
export const inventorySchema = z.object({
  process: z.int(),
  tools: z.array(toolSchema).max(serverLimits.tools),
  /** Each `source_dir`, with its variables filled in. */
  folders: z.record(z.string(), z.string()),
  /** Those of the granted plugins that are loaded. */
  plugins: z.array(z.string()),
  shell: z.object({ cwd: z.string(), path: z.string(), nodePath: z.string().optional() }).optional(),
});
export type Inventory = z.infer<typeof inventorySchema>;
/** A tool as Hermes has registered it. */
export type Registered = z.infer<typeof toolSchema>;
