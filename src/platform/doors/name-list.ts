import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Basics } from '../platform.ts';
import type { NameListRoutes } from './contract/name-list.ts';
import { serve } from './serve.ts';

/** A saved list of names that decides what agents get. */
export interface NameList {
  /** From memory. The same array until it changes. */
  names(): readonly string[];
  routes(app: FastifyInstance): void;
}

/** The body of a request to add or remove a name. */
export const nameSchema = z.strictObject({ name: z.string().trim().min(1).max(300) });

/**
 * The list's path also names its setting, the topic of its changes and its ledger entries. `check` throws a refusal
 * for a name that cannot be added.
 */
export function openNameList(
  core: Pick<Basics, 'store' | 'setting' | 'ledger' | 'changes'>,
  routes: NameListRoutes,
  check?: (name: string) => void,
): NameList {
  const name = routes.list.path.slice(1);
  const saved = core.setting<string[]>(name, []);
  let names = saved.get();

  async function change(item: string, isAdded: boolean): Promise<string[]> {
    await core.store.write(() => {
      const others = saved.get().filter((each) => each !== item);
      saved.setInWrite(isAdded ? [...others, item] : others);
      core.ledger.record({ event: `${name}.${isAdded ? 'added' : 'removed'}`, actor: 'owner', subject: item });
    });
    names = saved.get();
    core.changes.emit(name);
    core.changes.emit('agent-tools');
    return names;
  }

  return {
    names: () => names,
    routes(app) {
      serve(app, routes.list, () => names);
      serve(app, routes.add, ({ body }) => {
        check?.(body.name);
        return change(body.name, true);
      });
      serve(app, routes.remove, ({ body }) => change(body.name, false));
    },
  };
}
