import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { type Context, contextOf } from '../../../platform/cli/context.ts';
import { parseJson } from '../../../platform/cli/values.ts';
import { apiClient } from '../../../platform/contract/api-client.ts';
import { clientOver } from '../../../platform/contract/client.ts';
import { stringifyExact } from '../../../platform/contract/exact-numbers.ts';
import type { Json } from '../../../platform/contract/json.ts';
import { limits } from '../../../platform/contract/limits.ts';
import { printAdvice } from '../../servers/cli/server-report.ts';
import { servers } from '../../servers/contract/routes.ts';
import { guestRoutes } from '../contract/guest-routes.ts';
import { linkRoutes } from '../contract/routes.ts';
import { hasEnded } from '../contract/runs.ts';

export function addTrialCommand(program: Command): void {
  program
    .command('try')
    .description('run a link yourself, and learn what confinement blocks')
    .argument('<id>')
    .option('--input <json>', "the run's input; without it, print an address at which to try the form", parseJson)
    .action((id: string, { input }: { input?: Json }, command: Command) => tryLink(contextOf(command), id, input));
}

async function tryLink(context: Context, id: string, input: Json | undefined): Promise<void> {
  const owner = await context.service();
  const { trialUrl, toolId } = await owner(linkRoutes.get, { params: { id } });
  if (input === undefined)
    return context.print({ trialUrl }, `Open this on this computer, and give it to nobody:\n${trialUrl}`);

  const [base, token = ''] = trialUrl.split('#');
  const link = clientOver(apiClient(`${base}/api/v1`, token));
  let run = await link(guestRoutes.start, { body: { input, requestId: randomUUID() } });
  while (!hasEnded(run.state)) {
    if (run.question)
      console.error('The tool asks a question, which only the form can answer. Run this without --input.');
    const [params, query] = [{ id: run.id }, { wait: limits.heldRequestSeconds, seen: run.revision }];
    run = await (run.question ? link(guestRoutes.cancel, { params }) : link(guestRoutes.follow, { params, query }));
  }
  const { content = [], structuredContent } = run.result ?? {};
  const texts = content.map((block) =>
    block.type === 'text' ? block.text : `[${'name' in block ? block.name : block.type}]`,
  );
  const [record] = run.error ? await owner(linkRoutes.runs, { query: { link: id, limit: 1 } }) : [];
  const failure = record?.errorDetail ?? run.error?.message;
  context.print(run, failure ?? (texts.join('\n') || stringifyExact(structuredContent ?? null)));
  if (failure) process.exitCode = 1;
  const server = (await owner(servers.list)).find(({ name }) => toolId.startsWith(`${name}/`));
  const blocked = server?.blocked?.filter(
    ({ during, target }) => during !== 'run' && (failure?.includes(target) ?? true),
  );
  if (server) printAdvice([{ ...server, blocked }]);
}
