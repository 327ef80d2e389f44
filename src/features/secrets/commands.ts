import type { FastifyInstance } from 'fastify';
import type { AgentCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { signalOf } from '../../platform/doors/http.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { Platform } from '../../platform/platform.ts';
import { ExpiringMap } from '../../platform/system/expiring-map.ts';
import { newKey } from '../../platform/system/keys.ts';
import { commandRoutes } from './contract/routes.ts';
import { COMMAND_LINE_AGENT, type LentSecret, secretLimits } from './contract/secrets.ts';
import type { Lending } from './lending.ts';
import type { Secret } from './rules.ts';

const lent = ({ name, value, username }: Secret): LentSecret => ({ name, value, username });

/** The two ways in which a command gets values: at once, or by a ticket that its shell redeems. */
export class Commands {
  readonly #tickets = new ExpiringMap<{ agentId: string; names: string[] }>(secretLimits.ticketSeconds);

  constructor(
    private readonly lending: Lending,
    private readonly platform: Pick<Platform, 'agents'>,
  ) {}

  async issueTicket(names: string[], command: string, call: AgentCall): Promise<string> {
    await this.lending.toCommand(names, command, call);
    const ticket = newKey();
    this.#tickets.set(ticket, { agentId: call.agent.id, names });
    return ticket;
  }

  withdraw(ticket: string): void {
    this.#tickets.take(ticket);
  }

  routes(app: FastifyInstance): void {
    serve(app, commandRoutes.borrow, async ({ body: { names, command, runner }, request: { agent } }, reply) => {
      const signal = signalOf(reply);
      const { above, mayBe } =
        agent.name === COMMAND_LINE_AGENT
          ? await this.platform.agents.behind(runner)
          : { above: [agent.name], mayBe: [] };
      // Each of them must be allowed, so that a revoked agent cannot go through another.
      const [asker = agent] = [runner.agent ?? [], above]
        .flat()
        .map((name) => ({ ...agent, ...this.platform.agents.named(name) }));
      return (await this.lending.toCommand([...new Set(names)], command, { agent: asker, signal }, mayBe)).map(lent);
    });
    serve(app, commandRoutes.redeem, ({ body: { ticket }, request: { agent } }) => {
      const { agentId, names = [] } = this.#tickets.get(ticket) ?? {};
      if (agentId !== agent.id)
        throw new Refusal('expired', 'This ticket is spent. Run the command as it was first written.');
      this.withdraw(ticket);
      return this.lending.fitForCommand(names).map(lent);
    });
  }
}
