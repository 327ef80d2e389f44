import { route, typed } from '../../../platform/contract/route.ts';
import { nameSchema } from '../../../platform/doors/name-list.ts';

export const gatedTools = {
  list: route('GET', '/gated-tools', { reply: typed<string[]>(), topics: ['gated-tools'] }),
  add: route('POST', '/gated-tools/add', { body: nameSchema, reply: typed<string[]>(), loosens: false }),
  remove: route('POST', '/gated-tools/remove', { body: nameSchema, reply: typed<string[]>(), sentence: 'sign.ungate' }),
};
