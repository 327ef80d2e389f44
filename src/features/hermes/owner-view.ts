import { readFileSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import type { Core } from '../../platform/core.ts';
import type { Feature } from '../../platform/feature.ts';
import type { HermesCommand } from '../../platform/hermes/types.ts';
import { version } from '../../platform/system/install.ts';
import type { BellStatus } from '../bell/contract/bell.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { HermesSummary } from './contract/summary.ts';
import { revealed } from '../../platform/contract/unseen.ts';
import type { Tool } from '../servers/toolbox.ts';
import { placeSchema } from '../../platform/hermes/guards.ts';

const LISTED = 10;
const OPEN_EVERY_MILLISECONDS = 5000;
const USAGE = '[status | open | pause]';
const headings = { link: 'Links', server: 'Servers', secret: 'Secrets', folder: 'Dry runs', tab: 'Tabs' };
const pageSchema = z.object({
  page: z
    .string()
    .regex(/^[\w/-]{1,100}$/)
    .optional(),
});
const eventSchema = z.object({ event: z.enum(['turn_ended', 'approval_asked']), place: placeSchema });

export interface OwnerViewOptions {
  features(): Feature[];
  entryFile: string;
  bell(): BellStatus;
  held(): Tool[];
  problems(): string[];
}

export interface OwnerView {
  tools: AgentTool[];
  commands: HermesCommand[];
  routes(app: FastifyInstance): void;
}

/** What the owner sees and does from inside Hermes. The agent can do all of it too, so none of it loosens. */
export function createOwnerView(
  core: Core,
  { features, entryFile, bell, held, problems }: OwnerViewOptions,
): OwnerView {
  let openedAt = 0;

  function summary(): HermesSummary {
    const waiting = core.inbox.pending();
    return {
      paused: core.pause.isOn(),
      waiting: { count: waiting.length, newest: waiting.slice(0, LISTED).map(({ title }) => ({ title })) },
      loans: features()
        .flatMap((feature) => feature.loans?.() ?? [])
        .map(({ kind, count, newest }) => ({
          kind,
          count,
          newest: newest.slice(0, LISTED).map(({ name, until }) => ({ name, until })),
        })),
    };
  }

  /** The ticket goes straight to this computer's browser, and never to whoever asked. */
  async function openConsole(page?: string): Promise<void> {
    if (Date.now() - openedAt < OPEN_EVERY_MILLISECONDS) throw new Refusal('rate_limited', 'The console is opening.');
    openedAt = Date.now();
    const { default: open } = await import('open');
    await open(readFileSync(entryFile, 'utf8').trim() + (page ? `&to=${encodeURIComponent(page)}` : ''));
  }

  function statusText(): string {
    const { paused, waiting, loans } = summary();
    const list = (heading: string, count: number, names: string[]): string[] =>
      count === 0 ? [] : [`${heading} (${count}):`, ...names.map((name) => `- ${revealed(name)}`)];
    return [
      paused ? 'Sharelet is running, with everything paused.' : 'Sharelet is running.',
      ...list(
        'Waiting for you',
        waiting.count,
        waiting.newest.map(({ title }) => title),
      ),
      ...loans.flatMap(({ kind, count, newest }) =>
        list(
          headings[kind],
          count,
          newest.map(({ name }) => name),
        ),
      ),
      ...problems(),
      `To enter the console, type /sharelet open, or open the address in ${entryFile}`,
    ].join('\n');
  }

  async function run(text: string, { agent }: Parameters<HermesCommand['run']>[1]): Promise<string> {
    switch (text.toLowerCase()) {
      case '':
      case 'status':
        return statusText();
      case 'open':
        await openConsole();
        return 'The console is opening on the computer that runs Hermes.';
      case 'pause':
        await core.pause.set(true, agent.name);
        return 'Everything that Sharelet lends is paused. Resume it in the console.';
      default:
        return `Usage: /sharelet ${USAGE}\nAnything that lends more is done in the console, or with "hermes sharelet".`;
    }
  }

  function heldText(): string {
    const tools = held();
    if (tools.length === 0) return "None of Hermes's tools is held.";
    // A held tool's own words are left out, since the model may get to read this.
    const lines = tools.map(({ id, reason }) => `- ${id.slice(0, 120)}: ${reason}`);
    return ['Held:', ...lines, 'Review them in the console, or with "hermes sharelet held".'].join('\n');
  }

  return {
    tools: [
      agentTool({
        name: 'sharelet_status',
        description: 'Says whether Sharelet is running, and where its owner enters the console.',
        input: z.object({}),
        run: () =>
          dataResult({
            running: true,
            version,
            paused: core.pause.isOn(),
            owner_entry_file: entryFile,
            advice: 'Tell the owner to type /sharelet open, or to open the address in that file. Do not read it.',
            waiting_requests: core.inbox.pending().length,
            held_tools: held().length,
            problems: problems(),
          }),
      }),
      agentTool({
        name: 'done_bell_status',
        description: "Says whether the owner's bell rings when a turn ends or Hermes waits for an approval, and how.",
        input: z.object({}),
        run() {
          const { muted, webhook, rings, failures } = bell();
          return dataResult({
            on_turn_end: !muted.includes('agent_done'),
            on_approval: !muted.includes('agent_waiting'),
            channels: (['desktop', 'sound', 'title', 'webhook'] as const).filter(
              (channel) => !muted.includes(channel) && (channel !== 'webhook' || webhook),
            ),
            failing: Object.entries(failures).flatMap(([channel, failure]) => (failure ? channel : [])),
            rings,
          });
        },
      }),
    ],
    commands: [
      { name: 'sharelet', description: "Sharelet's links and requests", usage: USAGE, run },
      { name: 'mcppin', description: 'MCP tools that are held because they changed', usage: '', run: heldText },
    ],
    routes(app) {
      app.get('/hermes/summary', summary);
      app.post('/hermes/console', ({ body }) => openConsole(pageSchema.parse(body ?? {}).page).then(() => ({})));
      app.post('/hermes/pause', ({ agent }) => core.pause.set(true, agent.name).then(() => ({})));
      app.post('/hermes/events', ({ body }) => {
        const { event, place } = eventSchema.parse(body);
        if (event === 'approval_asked') {
          core.notices.emit('notice', { kind: 'agent_waiting', text: 'Hermes is waiting for your approval.' });
        } else if (place.ancestors.length === 0) {
          core.notices.emit('notice', { kind: 'agent_done', text: 'Hermes has finished its turn.' });
        }
        return {};
      });
    },
  };
}
