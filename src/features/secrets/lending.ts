import type { ApprovalRequests } from '../../platform/approvals/requests.ts';
import type { AgentCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { limits } from '../../platform/contract/limits.ts';
import type { Platform } from '../../platform/platform.ts';
import { hasExpired } from './contract/secrets.ts';
import { isBoundTo } from './hosts.ts';
import type { Secret } from './rules.ts';
import type { Secrets } from './secrets.ts';

/** What the owner is shown. `detail` is the command, or the whole request. */
type Use = { secrets: string[]; where: string; detail: string; mayBe?: string[] };

/** The one way from a name to a value: check the rules, ask if need be, check again, record. */
export class Lending {
  readonly #requests: ApprovalRequests<Use>;

  constructor(
    private readonly platform: Platform<'approvals'>,
    private readonly secrets: Secrets,
  ) {
    this.#requests = platform.approvals.of<Use>({
      name: 'secret-use',
      title: ({ secrets, where }) => `Use ${secrets.join(', ')} once, for ${where}`,
      unsaved: ['detail'],
      obsolete: ({ secrets }) => secrets.map((name) => this.#obstacleTo(name)).find(Boolean),
    });
  }

  /** With `mayBe`, the revoked agents that could be running the command, the owner is asked whatever the rules. */
  toCommand(names: string[], command: string, call: AgentCall, mayBe: string[] = []): Promise<Secret[]> {
    const use = { secrets: names, where: 'a command', detail: command, ...(mayBe.length > 0 && { mayBe }) };
    return this.#lend(use, call, () => this.fitForCommand(names));
  }

  /** The rules alone, for a use that is already approved and recorded. */
  fitForCommand(names: string[]): Secret[] {
    this.platform.pause.refuseIfOn();
    return names.map((name) => unbound(this.#current(name)));
  }

  async toSite(names: string[], url: string, detail: string, call: AgentCall): Promise<Secret[]> {
    if (!URL.canParse(url)) throw new Refusal('invalid_request', 'The address must be a whole URL.');
    return this.#lend({ secrets: names, where: new URL(url).host, detail }, call, () => {
      this.platform.pause.refuseIfOn();
      return names.map((name) => boundTo(url, this.#current(name)));
    });
  }

  /** The owner has set this up, so there is nobody to ask. */
  async toService(name: string, user: string): Promise<Secret> {
    const secret = this.#current(name);
    await this.#record([name], 'service', user);
    return secret;
  }

  toServer(name: string, server: string, url: string | undefined): Promise<Secret> {
    const secret = this.#current(name);
    if (secret.askEachUse) throw new Refusal('forbidden', `${name} needs approval for each use, so no server gets it.`);
    if (url && secret.hosts.length > 0) boundTo(url, secret);
    else unbound(secret);
    return this.toService(name, `the server ${server}`);
  }

  async #lend(use: Use, { agent, signal }: AgentCall, permitted: () => Secret[]): Promise<Secret[]> {
    const recheck = (): Secret[] => {
      if (this.platform.agents.isRevoked(agent.id)) throw new Refusal('forbidden', 'The owner has revoked this agent.');
      return permitted();
    };
    const patience = { milliseconds: limits.agentWaitSeconds * 1000, signal };
    const mustAsk = permitted().some(({ askEachUse }) => askEachUse) || use.mayBe !== undefined;
    const lent = mustAsk ? await this.#requests.use({ asker: agent, action: use }, patience, recheck) : recheck();
    await this.#record(use.secrets, agent.name, use.where);
    return lent;
  }

  #current(name: string): Secret {
    const secret = this.secrets.get(name);
    const obstacle = this.#obstacleTo(name);
    if (obstacle) throw obstacle;
    return secret;
  }

  #obstacleTo(name: string): Refusal | undefined {
    const secret = this.secrets.find(name);
    if (!secret) return new Refusal('not_found', `${name} has been deleted.`);
    if (secret.maskOnly) return new Refusal('forbidden', `${name} is kept only to be masked, and is not lent.`);
    if (hasExpired(secret)) return new Refusal('expired', `${name} has expired. The owner can lend it again.`);
    return undefined;
  }

  #record(names: string[], actor: string, where: string): Promise<void> {
    const { store, ledger } = this.platform;
    return store.write(() => {
      for (const subject of names) ledger.record({ event: 'secret.used', actor, subject, facts: { where } });
    });
  }
}

function unbound(secret: Secret): Secret {
  const { name, hosts } = secret;
  if (hosts.length === 0) return secret;
  throw new Refusal('forbidden', `${name} is bound to ${hosts.join(', ')}, so no command gets it. Use secret_fetch.`);
}

function boundTo(url: string, secret: Secret): Secret {
  const { name, hosts } = secret;
  if (isBoundTo(hosts, url)) return secret;
  const allowed = hosts.length > 0 ? `goes only to ${hosts.join(', ')}, over HTTPS` : 'is bound to no host';
  throw new Refusal('forbidden', `${name} ${allowed}, so it is not sent there. Only the owner can change that.`);
}
