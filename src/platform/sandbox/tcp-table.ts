import { readFile } from 'node:fs/promises';

const [TIME_WAIT, LISTEN] = ['06', '0A'];

interface Row {
  localPort: number;
  remotePort: number;
  state: string;
}

/** The kernel's list of the TCP sockets in a process's network. */
async function tcpTable(pid: number | 'self'): Promise<Row[]> {
  // The second is missing where IPv6 is switched off.
  const tables = await Promise.all([
    readFile(`/proc/${pid}/net/tcp`, 'latin1'),
    readFile(`/proc/${pid}/net/tcp6`, 'latin1').catch((error) =>
      error.code === 'ENOENT' ? '' : Promise.reject(error),
    ),
  ]);
  return Array.from(tables.join('').matchAll(/: \w+:(\w{4}) \w+:(\w{4}) (\w\w) /g), ([, local, remote, state]) => ({
    localPort: Number(`0x${local}`),
    remotePort: Number(`0x${remote}`),
    state: state as string,
  }));
}

/** Those of the ports on which something listens on this computer. */
export async function portsInUse(ports: number[]): Promise<number[]> {
  const rows = ports.length > 0 ? await tcpTable('self') : [];
  return ports.filter((port) => rows.some(({ localPort, state }) => localPort === port && state === LISTEN));
}

/** The port that a redirected connection was meant for, which its client's socket still shows. */
export async function intendedPort(pid: number, clientPort: number): Promise<number> {
  const rows = (await tcpTable(pid)).filter(
    ({ localPort, state }) => localPort === clientPort && state !== TIME_WAIT && state !== LISTEN,
  );
  const [port, other] = new Set(rows.map(({ remotePort }) => remotePort));
  if (port === undefined || other !== undefined) throw new Error('The connection cannot be told from another.');
  return port;
}
