import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { AgentCall } from '../core/agent-tool.ts';
import { type Desk, openDesk } from '../core/approvals/desk.ts';
import type { Core } from '../core/core.ts';
import type { GuestDoor } from '../core/feature.ts';
import { bearerOf } from '../core/http.ts';
import { newKey, sameKey } from '../core/keys.ts';
import { servePage } from '../core/pages.ts';
import type { Setting } from '../core/settings.ts';
import { Refusal } from '../protocol/errors.ts';
import { limits } from '../protocol/limits.ts';
import type { ReachStatus } from '../protocol/reach.ts';
import { newRecipient, type Recipient } from '../protocol/sealing.ts';
import { type SecretRequest, type SecretRequests, secretLimits } from '../protocol/secrets.ts';
import { valueSchema, withValue } from './changes.ts';
import type { Keeper, Secret } from './keeper.ts';

export interface PublicAddress {
  status(): ReachStatus;
  setNeeded(needed: boolean): void;
}

export type Wish = Pick<SecretRequest, 'name' | 'why' | 'hosts'>;

interface Open {
  shown: SecretRequest;
  token: string;
  agentId: string;
  recipient: Recipient;
  /** When the value was set that the owner agreed to replace. */
  replacing?: number;
}

const PAGE = '/secret';
const sealedSchema = z.strictObject({ publicKey: z.base64(), iv: z.base64(), data: z.base64() });

/** Agents' requests for a secret, each with a link that works once. They end with the service, as their keys do. */
export class Requests {
  #open: Open[] = [];
  #localOrigin = '';
  readonly #fromAnywhere: Setting<boolean>;
  readonly #replacements: Desk<{ name: string; why: string }>;

  constructor(
    private readonly core: Core,
    private readonly keeper: Keeper,
    private readonly address: PublicAddress,
  ) {
    this.#fromAnywhere = core.setting('secret-requests-from-anywhere', false);
    this.#replacements = openDesk(core, {
      name: 'secret-replace',
      title: ({ name }) => `Ask for a new value of ${name}`,
    });
  }

  start(localOrigin: string): void {
    this.#localOrigin = localOrigin;
    this.address.setNeeded(this.#fromAnywhere.get());
  }

  /** The owner's switch keeps the public address open, so that no request has to open it. */
  async setFromAnywhere(on: boolean): Promise<void> {
    const { store, ledger, changes } = this.core;
    await store.write(() => {
      this.#fromAnywhere.setInWrite(on);
      ledger.record({ event: on ? 'secret-requests.opened' : 'secret-requests.closed', actor: 'owner', subject: '' });
    });
    this.address.setNeeded(on);
    changes.emit('secrets');
  }

  overview(): SecretRequests {
    const open = this.#live().map(({ shown, token }) => ({ ...shown, url: `${this.#localOrigin}${PAGE}#${token}` }));
    return { fromAnywhere: this.#fromAnywhere.get(), open };
  }

  isOpen(name: string): boolean {
    return this.#live().some(({ shown }) => shown.name === name);
  }

  async ask(
    { name, why, hosts }: Wish,
    { agent, signal }: AgentCall,
  ): Promise<{ url: string; expiresAt: number; isLocal: boolean }> {
    const earlier = this.keeper.find(name);
    if (earlier) {
      const patience = { milliseconds: limits.agentWaitSeconds * 1000, signal };
      await this.#replacements.require({ asker: agent, action: { name, why } }, patience);
    }
    const recipient = await newRecipient();
    const isOwn = ({ agentId }: Open): boolean => agentId === agent.id;
    const others = this.#live().filter((open) => !isOwn(open) || open.shown.name !== name);
    if (others.filter(isOwn).length >= secretLimits.openRequestsPerAgent) {
      throw new Refusal('busy', `${secretLimits.openRequestsPerAgent} requests are open already. Wait for the owner.`);
    }
    const expiresAt = Date.now() + secretLimits.requestSeconds * 1000;
    const { publicKey } = recipient;
    const shown = {
      name,
      why,
      hosts: earlier?.hosts ?? hosts,
      agent: agent.name,
      replaces: Boolean(earlier),
      expiresAt,
      publicKey,
    };
    const token = newKey();
    this.#open = [...others, { shown, token, recipient, agentId: agent.id, replacing: earlier?.setAt }];

    const { store, ledger, changes, notices } = this.core;
    await store.write(() => ledger.record({ event: 'secret.requested', actor: agent.name, subject: name }));
    changes.emit('secrets');
    notices.emit('notice', { kind: 'agent_waiting', text: `${agent.name} asks for the secret ${name}` });
    const publicOrigin = agent.localOnly ? undefined : this.#publicOrigin();
    return { url: `${publicOrigin ?? this.#localOrigin}${PAGE}#${token}`, expiresAt, isLocal: !publicOrigin };
  }

  end(name: string): void {
    this.#open = this.#open.filter(({ shown }) => shown.name !== name);
    this.core.changes.emit('secrets');
  }

  routes(app: FastifyInstance, door: GuestDoor): void {
    app.register(async (scope) => {
      scope.addHook('onRequest', async () => {
        if (door === 'public' && !this.#fromAnywhere.get())
          throw new Refusal('not_found', 'There is nothing at this address.');
      });
      servePage(scope, { page: 'secret', route: PAGE, assets: `${PAGE}/assets/` });
      scope.get(`${PAGE}/request`, (request) => this.#of(request).shown);
      scope.post(`${PAGE}/request`, { bodyLimit: 2 * secretLimits.valueBytes }, (request) => this.#answer(request));
    });
  }

  async #answer(request: FastifyRequest): Promise<{ name: string }> {
    const text = await this.#of(request)
      .recipient.open(sealedSchema.parse(request.body))
      .catch(() => {
        throw new Refusal('invalid_request', 'The value could not be decrypted. Reload the page and try again.');
      });
    // Asked again, since another answer may have spent the link meanwhile.
    const { name, hosts, agent } = this.#of(request).shown;
    const earlier = this.keeper.find(name);
    const secret: Secret = withValue(name, valueSchema.parse(text), earlier);
    await this.keeper.save(earlier ? secret : { ...secret, hosts, listed: true }, `link of ${agent}`);
    this.end(name);
    return { name };
  }

  #of(request: FastifyRequest): Open {
    this.core.pause.refuseIfOn();
    const open = this.#live().find(({ token }) => sameKey(bearerOf(request), token));
    if (!open)
      throw new Refusal('unknown_link', 'This link has been used or has expired. Ask the agent for a new one.');
    return open;
  }

  /** A request also ends when its name gets a value, by its own link or in any other way. */
  #live(): Open[] {
    this.#open = this.#open.filter(
      ({ shown, agentId, replacing }) =>
        shown.expiresAt > Date.now() &&
        this.keeper.find(shown.name)?.setAt === replacing &&
        !this.core.agents.isRevoked(agentId),
    );
    return this.#open;
  }

  /** A relay passes on nothing but links. */
  #publicOrigin(): string | undefined {
    const { via, state, linkBase } = this.address.status();
    const isUsable = this.#fromAnywhere.get() && state === 'reachable' && !via.startsWith('relay');
    return isUsable && linkBase ? new URL(linkBase).origin : undefined;
  }
}
