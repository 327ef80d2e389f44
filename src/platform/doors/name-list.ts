import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Basics } from '../platform.ts';
import { loosensIf } from './loosening.ts';

export interface NameListOptions {
  /** Names the setting, the owner's route, the topic of its changes and its ledger entries. */
  name: string;
  /** Whether adding a name loosens. If not, removing one does. */
  addingLoosens: boolean;
  /** Throws a refusal for a name that cannot be added. */
  check?(name: string): void;
}

/** A saved list of names that decides what agents get. */
export interface NameList {
  /** From memory. The same array until it changes. */
  names(): readonly string[];
  routes(app: FastifyInstance): void;
}

const bodySchema = z.strictObject({ name: z.string().trim().min(1).max(300) });

export function openNameList(
  core: Pick<Basics, 'store' | 'setting' | 'ledger' | 'changes'>,
  { name, addingLoosens, check }: NameListOptions,
): NameList {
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
      app.get(`/${name}`, () => names);
      for (const isAdded of [true, false]) {
        const effect = loosensIf(() => isAdded === addingLoosens);
        app.post(`/${name}/${isAdded ? 'add' : 'remove'}`, effect, ({ body }) => {
          const item = bodySchema.parse(body).name;
          if (isAdded) check?.(item);
          return change(item, isAdded);
        });
      }
    },
  };
}
