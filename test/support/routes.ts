import Fastify from 'fastify';
import { openCore } from '../../src/platform/core.ts';
import { agentDoor } from '../../src/platform/doors/agent-door.ts';
import { createFeatures, migrations } from '../../src/programs/service/features.ts';
import { ownerApi } from '../../src/platform/doors/owner-door.ts';
import { tempFolder } from './service.ts';

/** Every route that needs the owner's key or an agent's, as the features register them. Parameters are filled with `x`. */
export async function registeredRoutes() {
  const dataDir = tempFolder();
  const core = openCore(dataDir, migrations);
  const { features } = createFeatures(core, { dataDir }, '');
  const routes = [];
  const app = Fastify({ exposeHeadRoutes: false });
  app.addHook('onRoute', ({ method, url, config }) => {
    for (const each of [method].flat()) routes.push({ method: each, url, path: url.replace(/:\w+|\*/g, 'x'), config });
  });
  app.register(async (api) => ownerApi(api, { core, features }), { prefix: '/api' });
  app.register(async (api) => agentDoor(api, { core, features }), { prefix: '/agent' });
  await app.ready();
  core.close();
  return {
    owner: routes.filter(({ url }) => url.startsWith('/api/')),
    agent: routes.filter(({ url }) => url.startsWith('/agent/')),
  };
}
