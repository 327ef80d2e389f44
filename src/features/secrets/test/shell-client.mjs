// An MCP client that has a shell. Its arguments start the server, and each message is a command to run.
import { exec } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [name, command, ...args] = process.argv.slice(2);
const client = new Client({ name, version: '1' });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
process.on('message', (script) => exec(script, (_error, stdout, stderr) => process.send(stdout + stderr)));
process.send(await client.listTools().then(JSON.stringify, String));
