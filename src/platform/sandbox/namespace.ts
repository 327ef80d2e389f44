import type { ChildProcess } from 'node:child_process';
import type { Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import type { Server } from 'node:net';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { builtPath } from '../system/install.ts';
import { portsOf } from './destinations.ts';
import { Gateway } from './gateway.ts';
import { networkNamespace } from './isolation.ts';
import type { Confined, NetworkRules } from './policy.ts';
import { portsInUse } from './tcp-table.ts';

/** Where connections to every port without a listener of its own are sent. */
const OTHER_PORTS = 19_274;
const ASK_MILLISECONDS = 1000;

/**
 * Makes every address local, so that each connection ends at a socket which the service holds. Descriptor 7 takes those
 * sockets to the service, and a line on 6 asks which loopback ports refused a connection. The command gets neither.
 */
const setUp = `node=$1 listen=$2 ports=$3 rules=$4; shift 4
"$node" "$listen" $ports </dev/null >&2 &
ip route add local default dev lo || exit
ip -6 route add local default dev lo 2>/dev/null
nft "$rules" 2>/dev/null
wait $! || exit
exec 7>&-
while read -r _; do
  echo $(nft list set inet sharelet refused; nft flush set inet sharelet refused)
done <&6 >&6 2>/dev/null 3>&- 4>&- 5>&- &
exec "$@" 6>&-`;

/** Without nftables these rules are missing, and only the ports that have a listener lead out. */
export function packetRules(ports: number[]): string {
  const others = `tcp dport != { ${ports.join(', ')} } dnat`;
  return `table inet sharelet {
    set refused { type inet_service; flags dynamic; size 64; }
    chain redirect_ports {
      type nat hook output priority -100;
      ip daddr != 127.0.0.0/8 ${others} ip to ip daddr : ${OTHER_PORTS};
      ip6 daddr != ::1 ${others} ip6 to ip6 daddr : ${OTHER_PORTS};
    }
    chain note_refusals {
      type filter hook output priority 0;
      tcp flags & rst == rst tcp sequence 0 add @refused { tcp sport };
    }
  }`;
}

/** The command line that runs `command` with a network of its own, for `openGateway`. */
export function inNetworkNamespace(rules: NetworkRules, command: string[]): string[] {
  const ports = portsOf(rules);
  const listener = [process.execPath, builtPath('children', 'listen.js'), [...ports, OTHER_PORTS].join(' ')];
  return [...networkNamespace, '/bin/sh', '-c', setUp, 'sharelet-network', ...listener, packetRules(ports), ...command];
}

/** Serves that network until the child exits. */
export function openGateway(child: ChildProcess, rules: NetworkRules): Pick<Confined, 'blockedHosts'> {
  const gateway = new Gateway(rules);
  const refusals = (child.stdio as unknown[])[6] as Duplex;
  const answers = createInterface({ input: refusals.on('error', () => {}) }).on('error', () => {});
  child.on('message', ({ port, inside }: { port?: number; inside: number }, socket: Server | Datagrams) => {
    if (port === undefined) gateway.answerNames(socket as Datagrams);
    else gateway.accept(socket as Server, port === OTHER_PORTS ? inside : undefined);
  });

  async function askRefused(): Promise<number[]> {
    if (!refusals.writable) return [];
    refusals.write('\n');
    const [answer] = await once(answers, 'line', { signal: AbortSignal.timeout(ASK_MILLISECONDS) }).catch(() => ['']);
    return (/elements = \{([^}]*)/.exec(answer)?.[1]?.match(/\d+/g) ?? []).map(Number);
  }

  let asking = Promise.resolve<number[]>([]);
  const ask = (): Promise<number[]> => (asking = asking.then(askRefused));
  let lastRefused: Promise<number[]> | undefined;
  child.once('error', () => refusals.destroy());
  child.once('exit', () => {
    gateway.close();
    lastRefused = ask().finally(() => refusals.destroy());
  });
  return {
    async blockedHosts(withLoopback) {
      // Where nothing listens outside either, confinement is not the cause.
      const ports = withLoopback ? await portsInUse(await (lastRefused ?? ask())) : [];
      return [...gateway.takeBlocked(), ...ports.map((port) => `localhost:${port}`)];
    },
  };
}
