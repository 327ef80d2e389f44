import { route, typed } from '../../../platform/contract/route.ts';
import { concealed } from '../../../platform/passkeys/conceal.ts';
import {
  commandSchema,
  declineSchema,
  editSchema,
  namedSchema,
  phonesSchema,
  placementSchema,
  sealedSchema,
  setSchema,
  ticketSchema,
} from '../schemas.ts';
import { type LentSecret, type SecretRequest, type SecretRequests, type SecretView, secretLimits } from './secrets.ts';

export const secretRoutes = {
  list: route('GET', '/secrets', { reply: typed<SecretView[]>(), topics: ['secrets'] }),
  /** Adds a secret or replaces its value. A rule that is left out stays as it is. */
  set: route('PUT', '/secrets/:name', {
    params: namedSchema,
    body: setSchema,
    reply: typed<SecretView>(),
    loosens: 'depends',
    sentence: 'sign.secret.set',
    secrets: { value: concealed },
  }),
  edit: route('PATCH', '/secrets/:name', {
    params: namedSchema,
    body: editSchema,
    reply: typed<SecretView>(),
    loosens: 'depends',
    sentence: 'sign.secret.edit',
  }),
  remove: route('DELETE', '/secrets/:name', {
    params: namedSchema,
    reply: typed<{ name: string }>(),
    loosens: 'depends',
    sentence: 'sign.secret.remove',
  }),
};

/** The owner's side of agents' requests for a secret. */
export const requestRoutes = {
  list: route('GET', '/secret-requests', { reply: typed<SecretRequests>(), topics: ['secrets'] }),
  allowPhones: route('PATCH', '/secret-requests', {
    body: phonesSchema,
    reply: typed<SecretRequests>(),
    loosens: 'depends',
    sentence: 'sign.secret.phones',
  }),
  decline: route('DELETE', '/secret-requests/:name', {
    params: namedSchema,
    query: declineSchema,
    reply: typed<SecretRequests>(),
    loosens: false,
  }),
};

/** On the agent's door. */
export const commandRoutes = {
  borrow: route('POST', '/secrets/commands', { body: commandSchema, reply: typed<LentSecret[]>() }),
  redeem: route('POST', '/secrets/redeem', { body: ticketSchema, reply: typed<LentSecret[]>() }),
};

/** On the agent's door, for `/secret` and Desktop's form. The value itself goes to the command line, and never here. */
export const hermesRoutes = {
  placement: route('POST', '/secrets/placement', {
    body: placementSchema,
    reply: typed<{ flags: string[]; env: { passThrough: boolean } | null }>(),
  }),
};

/** On the guests' listeners, beside a link's API. The bearer token is that of the request's link. */
export const entryRoutes = {
  show: route('GET', '/secret-request', { reply: typed<SecretRequest>() }),
  answer: route('POST', '/secret-request', {
    body: sealedSchema,
    bodyLimit: 2 * secretLimits.valueBytes,
    reply: typed<{ name: string }>(),
  }),
};
