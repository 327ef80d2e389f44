import type { Command } from 'commander';
import { type Context, contextOf } from '../../../platform/cli/context.ts';
import { diffText, requireConsent } from '../../../platform/cli/review.ts';
import { hashOf } from '../../../platform/system/keys.ts';
import { heldTools } from '../contract/routes.ts';
import type { HeldTool } from '../contract/tools.ts';

export function addHeldCommands(program: Command): void {
  const held = program
    .command('held')
    .description('show the new and changed tools that wait for your review')
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const tools = await heldNamed(context, []);
      const advice = '"sharelet held accept" accepts them, and takes tools or servers to pick some.';
      context.print(tools, tools.length > 0 ? `${await describe(tools)}\n\n${advice}` : 'No tool is held.');
    });

  held
    .command('accept')
    .description('review held tools, and trust them as they are now')
    .argument('[names...]', 'tools, or whole servers (default: all)')
    .option('--fingerprint <fingerprint>', 'accept, without asking, what was shown with this')
    .action(async (names: string[], flags: { fingerprint?: string }, command: Command) => {
      const context = contextOf(command);
      const tools = await heldNamed(context, names);
      if (tools.length === 0) throw new Error('No tool is held.');
      const shown = tools.map(({ id, fingerprint }) => ({ id, fingerprint }));
      const fingerprint = shown.length === 1 && shown[0] ? shown[0].fingerprint : hashOf(shown);
      if (!flags.fingerprint) await requireConsent(context, await describe(tools), 'Accept all of this?', fingerprint);
      else if (flags.fingerprint !== fingerprint) throw new Error('That is not what is held now. Review it once more.');
      const reply = await (await context.service())(heldTools.accept, { body: { tools: shown } });
      context.print(reply, `Accepted: ${shown.map(({ id }) => id).join(', ')}`);
    });
}

async function heldNamed(context: Context, names: string[]): Promise<HeldTool[]> {
  const tools = await (await context.service())(heldTools.list);
  const isNamed = ({ id }: HeldTool, name: string): boolean => id === name || id.startsWith(`${name}/`);
  const unknown = names.find((name) => !tools.some((tool) => isNamed(tool, name)));
  if (unknown) throw new Error(`Nothing named "${unknown}" is held. "sharelet held" lists what is.`);
  return tools.filter((tool) => names.length === 0 || names.some((name) => isNamed(tool, name)));
}

async function describe(tools: HeldTool[]): Promise<string> {
  const parts = tools.map(
    async ({ id, before, after }) =>
      `${JSON.stringify(id)} ${before ? 'has changed' : 'is new'}:\n${await diffText(before ?? '', after)}`,
  );
  return (await Promise.all(parts)).join('\n\n');
}
