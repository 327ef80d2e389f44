import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { AgentCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { signalOf } from '../../platform/doors/http.ts';
import type { Platform } from '../../platform/platform.ts';
import { newKey } from '../../platform/system/keys.ts';
import { COMMAND_LINE_AGENT, type LentSecret, secretLimits } from '../../platform/vault/contract/secrets.ts';
import type { Secret } from '../../platform/vault/stored-secrets.ts';
import { nameSchema } from './changes.ts';
import type { Lending } from './lending.ts';

const commandSchema = z.strictObject({
  names: z.array(nameSchema).min(1),
  command: z.string(),
  runner: z
    .strictObject({ pid: z.int().min(1), started: z.number(), agent: z.string() })
    .partial()
    .default({}),
});

const lent = ({ name, value, username }: Secret): LentSecret => ({ name, value, username });

/** The two ways in which a command gets values: at once, or by a ticket that its shell redeems. */
export class Commands {
  readonly #tickets = new Map<string, { agentId: string; names: string[] }>();

  constructor(
    private readonly lending: Lending,
    private readonly platform: Pick<Platform, 'agents'>,
  ) {}

  async issueTicket(names: string[], command: string, call: AgentCall): Promise<string> {
    await this.lending.toCommand(names, command, call);
    const ticket = newKey();
    this.#tickets.set(ticket, { agentId: call.agent.id, names });
    setTimeout(() => this.withdraw(ticket), secretLimits.ticketSeconds * 1000).unref();
    return ticket;
  }

  withdraw(ticket: string): void {
    this.#tickets.delete(ticket);
  }

  routes(app: FastifyInstance): void {
    app.post('/secrets/commands', async ({ body, agent }, reply) => {
      const { names, command, runner } = commandSchema.parse(body);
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
    app.post('/secrets/redeem', ({ body, agent }) => {
      const { ticket } = z.strictObject({ ticket: z.string() }).parse(body);
      const { agentId, names = [] } = this.#tickets.get(ticket) ?? {};
      if (agentId !== agent.id)
        throw new Refusal('expired', 'This ticket is spent. Run the command as it was first written.');
      this.withdraw(ticket);
      return this.lending.fitForCommand(names).map(lent);
    });
  }
}
