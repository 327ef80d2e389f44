import { z } from 'zod';
import { route, typed } from '../../../platform/contract/route.ts';
import { concealed } from '../../../platform/passkeys/conceal.ts';
import { launchSecrets } from '../conceal.ts';
import { allowanceChangeSchema, connectSchema, picksSchema, reconnectSchema, typedPath } from '../schemas.ts';
import type { ConfigFile, LogLine, ServerView } from './servers.ts';
import type { HeldTool } from './tools.ts';

/** A route that acts on one server answers with its status afterwards, which is often `starting`. */
export const servers = {
  list: route('GET', '/servers', { reply: typed<ServerView[]>(), topics: ['servers'] }),
  /**
   * With `wait`, it starts a connected server that is idle, and answers once that is ready or down or the seconds are
   * up.
   */
  get: route('GET', '/servers/:name', {
    query: z.object({ wait: z.coerce.number<number>().min(0).default(0) }),
    reply: typed<ServerView>(),
    topics: ['servers'],
  }),
  log: route('GET', '/servers/:name/log', { reply: typed<LogLine[]>(), topics: ['servers'] }),
  connect: route('POST', '/servers', {
    body: connectSchema,
    reply: typed<ServerView>(),
    sentence: 'sign.servers.connect',
    secrets: launchSecrets,
  }),
  remove: route('DELETE', '/servers/:name', { reply: typed<{ removed: string }>(), loosens: false }),
  /** It starts only what was approved, as a call to the server would. */
  reconnect: route('POST', '/servers/:name/reconnect', {
    body: reconnectSchema,
    reply: typed<ServerView>(),
    loosens: false,
  }),
  allow: route('POST', '/servers/:name/allowances', {
    body: allowanceChangeSchema,
    reply: typed<ServerView>(),
    loosens: 'depends',
    sentence: 'sign.servers.allow',
  }),
  approve: route('POST', '/servers/:name/approve', {
    body: z.object({ fingerprint: z.string() }),
    reply: typed<ServerView>(),
    sentence: 'sign.servers.approve',
  }),
  /** Gives values that its config file refers to. Without `save`, they last until the service stops. */
  supply: route('POST', '/servers/:name/values', {
    body: z.object({ values: z.record(z.string(), z.string()), save: z.boolean().default(true) }),
    reply: typed<ServerView>(),
    sentence: 'sign.servers.supply',
    secrets: { values: concealed },
  }),
  signIn: route('POST', '/servers/:name/sign-in', {
    reply: typed<{ url: string }>(),
    sentence: 'sign.servers.sign_in',
  }),
  signOut: route('POST', '/servers/:name/sign-out', { reply: typed<ServerView>(), loosens: false }),
  /** Where an OAuth provider sends the owner's browser back. It has no door's prefix, and takes no key. */
  signInCallback: route('GET', '/oauth/callback', { reply: typed<string>() }),
};

/** Other programs' config files. Looking at one starts nothing. */
export const configs = {
  find: route('GET', '/configs', { query: z.object({ project: typedPath.optional() }), reply: typed<ConfigFile[]>() }),
  read: route('POST', '/configs/read', {
    body: z.object({ file: typedPath }),
    reply: typed<ConfigFile>(),
    loosens: false,
  }),
  connect: route('POST', '/configs/connect', {
    body: picksSchema,
    reply: typed<ServerView[]>(),
    sentence: 'sign.configs.connect',
  }),
};

/** Tools that are new or differ from their pins, and wait for the owner. */
export const heldTools = {
  list: route('GET', '/held-tools', { reply: typed<HeldTool[]>(), topics: ['tools'] }),
  accept: route('POST', '/held-tools/accept', {
    body: z.object({ tools: z.array(z.object({ id: z.string(), fingerprint: z.string() })) }),
    reply: typed<{ accepted: string[] }>(),
    sentence: 'sign.held_tools.accept',
  }),
};
