import { readFileSync } from 'node:fs';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { revealed } from '../../platform/contract/unseen.ts';
import { serve } from '../../platform/doors/serve.ts';
import type { HermesCommand } from '../../platform/hermes/types.ts';
import type { Platform } from '../../platform/platform.ts';
import { version } from '../../platform/system/install.ts';
import type { Tool } from '../servers/api.ts';
import { paneRoutes } from './contract/pane-routes.ts';
import type { HermesSummary } from './contract/summary.ts';

const LISTED = 10;
const OPEN_EVERY_MILLISECONDS = 5000;
const USAGE = '[status | open | pause]';

export interface OwnerViewOptions {
  held(): Tool[];
  problems(): string[];
}

export interface OwnerView {
  tools: AgentTool[];
  commands: HermesCommand[];
  routes(app: FastifyInstance): void;
}

/** What the owner sees and does from inside Hermes. The agent can do all of it too, so none of it loosens. */
export function createOwnerView(platform: Platform<'overview'>, { held, problems }: OwnerViewOptions): OwnerView {
  const { entryFile } = platform.overview;
  let openedAt = 0;

  function summary(): HermesSummary {
    const waiting = platform.overview.waiting();
    return {
      paused: platform.pause.isOn(),
      waiting: { count: waiting.length, newest: waiting.slice(0, LISTED).map((title) => ({ title })) },
      loans: platform.overview.loans().map(({ kind, count, newest }) => ({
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
    const { paused, waiting } = summary();
    const list = (heading: string, count: number, names: string[]): string[] =>
      count === 0 ? [] : [`${heading} (${count}):`, ...names.map((name) => `- ${revealed(name)}`)];
    return [
      paused ? 'Sharelet is running, with everything paused.' : 'Sharelet is running.',
      ...list(
        'Waiting for you',
        waiting.count,
        waiting.newest.map(({ title }) => title),
      ),
      ...platform.overview.loans().flatMap(({ heading, count, newest }) =>
        list(
          heading,
          count,
          newest.slice(0, LISTED).map(({ name }) => name),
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
        await platform.pause.turnOn(agent.name);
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
        exact: ['owner_entry_file'],
        description: 'Says whether Sharelet is running, and where its owner enters the console.',
        input: z.object({}),
        run: () =>
          dataResult({
            running: true,
            version,
            paused: platform.pause.isOn(),
            owner_entry_file: entryFile,
            advice: 'Tell the owner to type /sharelet open, or to open the address in that file. Do not read it.',
            waiting_requests: platform.overview.waiting().length,
            held_tools: held().length,
            problems: problems(),
          }),
      }),
    ],
    commands: [
      { name: 'sharelet', description: "Sharelet's links and requests", usage: USAGE, run },
      { name: 'mcppin', description: 'MCP tools that are held because they changed', usage: '', run: heldText },
    ],
    routes(app) {
      serve(app, paneRoutes.summary, summary);
      serve(app, paneRoutes.openConsole, ({ body }) => openConsole(body.page).then(() => ({})));
      serve(app, paneRoutes.pause, ({ request }) => platform.pause.turnOn(request.agent.name).then(() => ({})));
    },
  };
}
