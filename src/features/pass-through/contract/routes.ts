import { route, typed } from '../../../platform/contract/route.ts';
import { nameSchema } from '../../../platform/doors/name-list.ts';

export const passedServers = {
  list: route('GET', '/passed-servers', { reply: typed<string[]>(), topics: ['passed-servers'] }),
  add: route('POST', '/passed-servers/add', { body: nameSchema, reply: typed<string[]>(), sentence: 'sign.pass' }),
  remove: route('POST', '/passed-servers/remove', { body: nameSchema, reply: typed<string[]>(), loosens: false }),
};
