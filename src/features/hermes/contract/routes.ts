import { route, typed } from '../../../platform/contract/route.ts';
import { inventorySchema } from '../schemas.ts';

/** On the agent's door, for the plugin. */
export const pluginRoutes = {
  inventory: route('POST', '/hermes/inventory', {
    body: inventorySchema,
    bodyLimit: 64 * 1024 * 1024,
    reply: typed<object>(),
  }),
};
