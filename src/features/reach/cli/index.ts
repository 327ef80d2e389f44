import { once } from 'node:events';
import type { Command } from 'commander';
import { contextOf } from '../../../platform/cli/context.ts';
import { port, repeatable, wholeNumber } from '../../../platform/cli/values.ts';
import { relayLimits } from '../relay-server/limits.ts';

interface RelayFlags {
  port: number;
  host: string;
  carry?: boolean;
  trustProxy?: string[];
  maxHosts: number;
}

export function addCommands(program: Command): void {
  program
    .command('relay')
    .description('run a relay on a server, for links that last; its enrolment key is SHARELET_RELAY_KEY')
    .option('--port <port>', 'the port to listen on; 0 picks one', port, 9580)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--carry', "carry guests' traffic too, so that hosts need no tunnel")
    .option('--trust-proxy <address>', 'believe X-Forwarded-For from this address or range; repeatable', repeatable)
    .option('--max-hosts <hosts>', 'how many hosts may be connected', wholeNumber, relayLimits.hosts)
    .action(runRelay);
}

async function runRelay(flags: RelayFlags, command: Command): Promise<void> {
  const enrolmentKey = process.env.SHARELET_RELAY_KEY?.trim();
  if (!enrolmentKey) {
    throw new Error('Set SHARELET_RELAY_KEY to the key that hosts need to join. "openssl rand -hex 32" makes one.');
  }
  const [{ startRelay }, { pino }] = await Promise.all([import('../relay-server/relay.ts'), import('pino')]);
  const signalled = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const mode = flags.carry ? 'carrying' : 'directory';
  const { origin, stop } = await startRelay({
    host: flags.host,
    port: flags.port,
    mode,
    enrolmentKey,
    proxies: (flags.trustProxy ?? []).flatMap((list) => list.split(',').map((address) => address.trim())),
    limits: { hosts: flags.maxHosts },
    log: pino(process.stderr),
  });
  contextOf(command).print(
    { origin },
    `A ${mode} relay is listening at ${origin}. Hosts and guests elsewhere need an HTTPS proxy in front of it.`,
  );
  await signalled;
  await stop();
}
