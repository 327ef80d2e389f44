import Fastify from 'fastify';
import { assemble } from '../../src/platform/assemble.ts';
import { features } from '../../src/programs/features.ts';
import { tempFolder } from './service.ts';

/** Every route that needs the owner's key or an agent's, as the features register them. Parameters are filled with `x`. */
export async function registeredRoutes() {
  const assembly = assemble(features, { dataDir: tempFolder() });
  await assembly.features.loadWhere(() => true);
  const routes = [];
  const app = Fastify({ exposeHeadRoutes: false });
  app.addHook('onRoute', ({ method, url, config }) => {
    for (const each of [method].flat()) routes.push({ method: each, url, path: url.replace(/:\w+|\*/g, 'x'), config });
  });
  for (const part of [...assembly.own, ...assembly.features.loaded()]) {
    app.register(async (api) => part.ownerRoutes?.(api), { prefix: '/api' });
    app.register(async (api) => part.agentRoutes?.(api), { prefix: '/agent' });
  }
  await app.ready();
  await assembly.stop();
  return {
    owner: routes.filter(({ url }) => url.startsWith('/api/')),
    agent: routes.filter(({ url }) => url.startsWith('/agent/')),
  };
}
