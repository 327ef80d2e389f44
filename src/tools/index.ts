import type { Pack } from '../../packs/pack.ts';
import type { Core } from '../core/core.ts';
import type { Feature } from '../core/feature.ts';
import type { Migration } from '../core/store.ts';
import type { Toolbox } from './toolbox.ts';

export type { Call, CallOutcome, Tool, Toolbox } from './toolbox.ts';

export const toolsMigrations: Migration[] = [];

export function createTools(_core: Core, _packs: Pack[]): Feature & { toolbox: Toolbox } {
  const call = async () => ({ kind: 'unsent', detail: 'No server is connected.' }) as const;
  return { toolbox: { find: () => undefined, list: () => [], wake: async () => {}, call } };
}
