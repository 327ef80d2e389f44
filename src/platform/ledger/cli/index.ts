import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { contextOf } from '../../cli/context.ts';
import { headText, type LedgerHead, parseHead } from '../contract/ledger.ts';
import { ledgerRoutes } from '../contract/routes.ts';

export function addCommands(program: Command): void {
  const ledger = program.command('audit').description('check the ledger of grants and decisions');
  ledger
    .command('head')
    .description("print the ledger's newest hash, to keep somewhere else")
    .action(async (_flags, command: Command) => {
      const context = contextOf(command);
      const head = await (await context.service())(ledgerRoutes.head);
      context.print(head, headText(head));
    });
  ledger
    .command('verify')
    .description('find an edited, removed or reordered entry, and recheck signatures')
    .option('--head <head>', 'what "audit head" printed earlier, or a file that holds it')
    .action(async ({ head }: { head?: string }, command: Command) => {
      const context = contextOf(command);
      const query = head === undefined ? {} : await readHead(head);
      const verdict = await (await context.service())(ledgerRoutes.verify, { query });
      const { entries, signatures, fault } = verdict;
      const sound = `The ledger is intact. Entries: ${entries}. Signatures: ${signatures}.`;
      context.print(verdict, fault ? `The ledger is broken at entry ${fault.seq}. ${fault.problem}` : sound);
      if (fault) process.exitCode = 1;
    });
}

async function readHead(given: string): Promise<LedgerHead> {
  const head = parseHead(given) ?? parseHead(await readFile(given, 'utf8').catch(() => ''));
  if (!head) throw new Error(`--head takes what "sharelet audit head" printed, or a file that holds it, not ${given}.`);
  return head;
}
