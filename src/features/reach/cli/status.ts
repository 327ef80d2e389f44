import type { Client } from '../../../platform/contract/client.ts';
import { reachRoutes } from '../contract/routes.ts';

export async function addressStatus(api: Client): Promise<{ facts: object; row: [string, string] }> {
  const reach = await api(reachRoutes.status);
  const words = [reach.state, reach.linkBase, reach.problem?.message].filter(Boolean).join(': ');
  return { facts: { reach }, row: ['Public address', words] };
}
