import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import type { AgentCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Setting } from '../../platform/store/settings.ts';
import { newKey, sameKey } from '../../platform/system/keys.ts';
import { newRecipient, type Recipient, type Sealed } from './contract/sealing.ts';
import { hasExpired, type SecretRequest, type SecretRequests, secretLimits } from './contract/secrets.ts';
import type { Secret } from './rules.ts';
import { reachOf, withRules, withValue } from './rules.ts';
import { valueSchema } from './schemas.ts';
import type { Secrets } from './secrets.ts';

export type Wanted = Pick<SecretRequest, 'name' | 'why' | 'hosts'>;

interface Open {
  shown: SecretRequest;
  token: string;
  agentId: string;
  recipient: Recipient;
  /** When the value was set that the owner agreed to replace. */
  replacing?: number;
  /** The new term that the owner agreed to, for a secret that had expired. */
  lifeSeconds?: number;
}

type Replacement = { name: string; why: string; reach: string | string[]; lifeSeconds?: number };

/** How a request ended. `given`: its name got a value, by its own link or in any other way. */
export type Ending = 'given' | 'declined' | 'expired';

/** What outlasts the service, so that an agent still learns how its requests ended. */
interface Saved {
  open: { agentId: string; shown: Pick<SecretRequest, 'name' | 'agent'> }[];
  endings: [agentId: string, [name: string, Ending][]][];
}

interface Link {
  url: string;
  expiresAt: number;
  isLocal: boolean;
}

export const ENTRY_PAGE = '/secret';
const RENEWAL_SECONDS = 24 * 60 * 60;

/** Agents' requests for a secret, each with a link that works once. They end with the service, as their keys do. */
export class Requests {
  #open: Open[] = [];
  /** The latest of each agent's, by its id and then by name. */
  readonly #endings = new Map<string, Map<string, { ending: Ending; isTold?: boolean }>>();
  #localOrigin = '';
  readonly #fromAnywhere: Setting<boolean>;
  readonly #saved: Setting<Saved>;
  readonly #replacements: ApprovalRequests<Replacement>;

  constructor(
    private readonly platform: Platform<'approvals' | 'secretStore' | 'address' | 'passkeys'>,
    private readonly secrets: Secrets,
  ) {
    // At once, so that deleting the secret again cannot revive a link.
    platform.secretStore.secrets.onChange(() => this.#live());
    platform.changes.on('agents', () => this.#live());
    this.#saved = platform.setting<Saved>('secret-requests', { open: [], endings: [] });
    this.#fromAnywhere = platform.setting('secret-requests-from-anywhere', false);
    this.#replacements = platform.approvals.of<Replacement>({
      name: 'secret-replace',
      title: ({ name }) => `Ask for a new value of ${name}`,
      narrowable: ['lifeSeconds'],
    });
  }

  async start(localOrigin: string): Promise<void> {
    this.#localOrigin = localOrigin;
    this.platform.address.setNeeded(this.#fromAnywhere.get());
    const { open, endings } = this.#saved.get();
    for (const [agentId, ended] of endings) {
      this.#endings.set(agentId, new Map(ended.map(([name, ending]) => [name, { ending, isTold: true }])));
    }
    await Promise.all(open.map((each) => this.#end(each, 'expired')));
  }

  /** The owner's switch keeps the public address open, so that no request has to open it. */
  async setFromAnywhere(on: boolean): Promise<void> {
    const { store, ledger, changes } = this.platform;
    await store.write(() => {
      this.#fromAnywhere.setInWrite(on);
      ledger.record({ event: on ? 'secret-requests.opened' : 'secret-requests.closed', actor: 'owner', subject: '' });
    });
    this.platform.address.setNeeded(on);
    changes.emit('secrets');
  }

  isFromAnywhere(): boolean {
    return this.#fromAnywhere.get();
  }

  overview(): SecretRequests {
    const open = this.#live().map(({ shown, token }) => ({
      ...shown,
      url: `${this.#localOrigin}${ENTRY_PAGE}#${token}`,
    }));
    return { fromAnywhere: this.#fromAnywhere.get(), open };
  }

  /** The names that this agent is waiting for. */
  openOf(agentId: string): string[] {
    return this.#live().flatMap((open) => (open.agentId === agentId ? open.shown.name : []));
  }

  /** How this agent's latest requests ended, by name. The caller tells the agent. */
  takeEndings(agentId: string): [name: string, Ending][] {
    this.#live();
    const endings = [...(this.#endings.get(agentId) ?? [])];
    for (const [, ended] of endings) ended.isTold = true;
    return endings.map(([name, { ending }]) => [name, ending]);
  }

  /** Opens a request and gives its link. Replacing a value needs the owner's approval first. */
  async ask(wanted: Wanted, call: AgentCall): Promise<Link> {
    const { name, why, hosts } = wanted;
    const ended = this.#endings.get(call.agent.id)?.get(name);
    if (ended?.ending === 'declined' && !ended.isTold) {
      ended.isTold = true;
      throw new Refusal('denied', `The owner has declined your request for ${name}.`);
    }
    const earlier = this.secrets.find(name);
    // The link's holder sets the value unsigned, so the approval carries the signature.
    if (!earlier && !(this.secrets.wasRemoved(name) && this.platform.passkeys.needsSignature()))
      return this.#file(wanted, call);
    const reach = reachOf(earlier ?? { hosts, maskOnly: false });
    const action = { name, why, reach, ...(earlier && hasExpired(earlier) && { lifeSeconds: RENEWAL_SECONDS }) };
    const patience = { milliseconds: limits.agentWaitSeconds * 1000, signal: call.signal };
    return this.#replacements.use({ asker: call.agent, action }, patience, ({ lifeSeconds }) =>
      this.#file(wanted, call, earlier, lifeSeconds),
    );
  }

  /** Ends one agent's request. Its name may be left out where no other asks for the same secret. */
  async decline(name: string, agentName: string | undefined): Promise<void> {
    const [open, ...others] = this.#live().filter(
      ({ shown }) => shown.name === name && shown.agent === (agentName ?? shown.agent),
    );
    if (!open) throw new Refusal('not_found', 'That request is no longer open.');
    if (others.length > 0) throw new Refusal('conflict', `Several agents ask for ${name}. Name one with ?agent=NAME.`);
    await this.#end(open, 'declined');
  }

  async #file(
    { name, why, hosts }: Wanted,
    { agent }: AgentCall,
    earlier?: Secret,
    lifeSeconds?: number,
  ): Promise<Link> {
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
    this.#open = [...others, { shown, token, recipient, agentId: agent.id, replacing: earlier?.setAt, lifeSeconds }];
    this.#endings.get(agent.id)?.delete(name);
    // Expiry is recorded even if nobody looks. A timer can be a moment early.
    setTimeout(() => this.#live(), (secretLimits.requestSeconds + 1) * 1000).unref();

    const { store, ledger, changes, notices } = this.platform;
    await store.write(() => {
      this.#saveInWrite();
      ledger.record({ event: 'secret.requested', actor: agent.name, subject: name });
    });
    changes.emit('secrets');
    notices.emit('notice', { kind: 'agent_waiting', text: `${agent.name} asks for the secret ${name}` });
    const publicBase = agent.localOnly ? undefined : this.#publicBase();
    return { url: `${publicBase ?? this.#localOrigin}${ENTRY_PAGE}#${token}`, expiresAt, isLocal: !publicBase };
  }

  /** What the page of the link with this token shows. */
  shownAt(token: string): SecretRequest {
    return this.#openAt(token).shown;
  }

  /** Saves the value that the link's page sent, which spends the link. */
  async answer(token: string, sealed: Sealed): Promise<{ name: string }> {
    const text = await this.#openAt(token)
      .recipient.open(sealed)
      .catch(() => {
        throw new Refusal('invalid_request', 'The value could not be decrypted. Reload the page and try again.');
      });
    // Asked again, since another answer may have spent the link meanwhile.
    const { shown, lifeSeconds } = this.#openAt(token);
    const { name, hosts, agent } = shown;
    const earlier = this.secrets.find(name);
    const secret = withRules(withValue(name, valueSchema.parse(text), earlier), { lifeSeconds });
    await this.secrets.save(earlier ? secret : { ...secret, hosts, listed: true }, `link of ${agent}`);
    return { name };
  }

  #openAt(token: string): Open {
    this.platform.pause.refuseIfOn();
    const open = this.#live().find((each) => sameKey(token, each.token));
    if (!open)
      throw new Refusal('unknown_link', 'This link has been used or has expired. Ask the agent for a new one.');
    return open;
  }

  #live(): Open[] {
    for (const open of this.#open) {
      const ending = this.#endingOf(open);
      if (ending) this.#end(open, ending).catch((err) => this.platform.log.warn({ err }, 'an ending was not recorded'));
    }
    return this.#open;
  }

  #endingOf({ shown, replacing, agentId }: Open): Ending | undefined {
    if (this.platform.agents.isRevoked(agentId)) return 'declined';
    const setAt = this.secrets.find(shown.name)?.setAt;
    // Deleting a secret withdraws the approval to replace it.
    if (setAt !== replacing) return setAt === undefined ? 'declined' : 'given';
    return shown.expiresAt <= Date.now() ? 'expired' : undefined;
  }

  async #end(open: Saved['open'][number], ending: Ending): Promise<void> {
    const { name, agent } = open.shown;
    this.#open = this.#open.filter((each) => each !== open);
    const earlier = [...(this.#endings.get(open.agentId) ?? [])].slice(1 - secretLimits.openRequestsPerAgent);
    this.#endings.set(open.agentId, new Map([...earlier, [name, { ending }]]));
    const { store, ledger, changes } = this.platform;
    const [event, actor] = ending === 'declined' ? ['secret.declined', 'owner'] : ['secret.unanswered', 'service'];
    await store.write(() => {
      this.#saveInWrite();
      if (ending !== 'given') ledger.record({ event, actor, subject: name, facts: { agent } });
    });
    changes.emit('secrets');
  }

  #saveInWrite(): void {
    this.#saved.setInWrite({
      open: this.#open.map(({ agentId, shown: { name, agent } }) => ({ agentId, shown: { name, agent } })),
      endings: Array.from(this.#endings, ([id, ended]) => [
        id,
        Array.from(ended, ([name, { ending }]) => [name, ending]),
      ]),
    });
  }

  /** What the page's path follows: a relay's address for this host, or else an origin. */
  #publicBase(): string | undefined {
    const { via, state, linkBase } = this.platform.address.status();
    if (!this.#fromAnywhere.get() || state !== 'reachable' || !linkBase) return undefined;
    return via.startsWith('relay') ? linkBase : new URL(linkBase).origin;
  }
}
