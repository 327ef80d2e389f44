import type { AgentCall } from '../core/agent-tool.ts';
import { type Desk, openDesk } from '../core/approvals/desk.ts';
import type { Core } from '../core/core.ts';
import { Refusal } from '../protocol/errors.ts';
import { limits } from '../protocol/limits.ts';
import { isBoundTo } from './hosts.ts';
import type { Keeper, Secret } from './keeper.ts';

/** What the owner is shown. `detail` is the command, or the whole request. */
type Use = { secrets: string[]; where: string; detail: string };

/** The one way from a name to a value: check the rules, ask if need be, check again, record. */
export class Lending {
  readonly #desk: Desk<Use>;

  constructor(
    private readonly core: Core,
    private readonly keeper: Keeper,
  ) {
    this.#desk = openDesk<Use>(core, {
      name: 'secret-use',
      title: ({ secrets, where }) => `Use ${secrets.join(', ')} once, for ${where}`,
      unsaved: ['detail'],
    });
  }

  toCommand(names: string[], command: string, call: AgentCall): Promise<Secret[]> {
    return this.#lend({ secrets: names, where: 'a command', detail: command }, call, ({ name, hosts }) => {
      if (hosts.length === 0) return;
      throw new Refusal(
        'forbidden',
        `${name} is bound to ${hosts.join(', ')}, so no command gets it. Use secret_fetch.`,
      );
    });
  }

  async toSite(names: string[], url: string, detail: string, call: AgentCall): Promise<Secret[]> {
    if (!URL.canParse(url)) throw new Refusal('invalid_request', 'The address must be a whole URL.');
    const { host, origin } = new URL(url);
    return this.#lend({ secrets: names, where: host, detail }, call, ({ name, hosts }) => {
      if (isBoundTo(hosts, url)) return;
      const allowed = hosts.length > 0 ? `goes only to ${hosts.join(', ')}, over HTTPS` : 'is bound to no host';
      throw new Refusal(
        'forbidden',
        `${name} ${allowed}, so it is not sent to ${origin}. Only the owner can change that.`,
      );
    });
  }

  /** The owner has set this up, so there is nobody to ask. */
  async toService(name: string, user: string): Promise<Secret> {
    const secret = this.#current(name);
    await this.#record([name], 'service', user);
    return secret;
  }

  async #lend(use: Use, { agent, signal }: AgentCall, check: (secret: Secret) => void): Promise<Secret[]> {
    const permitted = (): Secret[] => {
      this.core.pause.refuseIfOn();
      const secrets = use.secrets.map((name) => this.#current(name));
      secrets.forEach(check);
      return secrets;
    };
    if (permitted().some(({ askEachUse }) => askEachUse)) {
      await this.#desk.require({ asker: agent, action: use }, { milliseconds: limits.agentWaitSeconds * 1000, signal });
    }
    const secrets = permitted();
    await this.#record(use.secrets, agent.name, use.where);
    return secrets;
  }

  #current(name: string): Secret {
    const secret = this.keeper.get(name);
    if (secret.expiresAt !== null && secret.expiresAt <= Date.now()) {
      throw new Refusal('expired', `${name} has expired. The owner can extend it, or set it again.`);
    }
    return secret;
  }

  #record(names: string[], actor: string, where: string): Promise<void> {
    const { store, ledger } = this.core;
    return store.write(() => {
      for (const subject of names) ledger.record({ event: 'secret.used', actor, subject, facts: { where } });
    });
  }
}
