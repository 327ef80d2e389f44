/** Opens sockets inside a network namespace, hands them to the service outside it, and ends. */
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

async function handOver(socket: Server | Socket, port?: number): Promise<void> {
  await once(socket, 'listening');
  await new Promise((sent) => process.send?.({ port, inside: process.ppid }, socket, {}, sent));
}

await Promise.all([
  handOver(createSocket('udp4').bind(53, '127.0.0.1')),
  ...process.argv.slice(2).map((port) => handOver(createServer().listen(Number(port)), Number(port))),
]);
process.exit();
