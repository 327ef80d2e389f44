import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostPidOf } from './processes.ts';
import { tempFolder } from './service.ts';

const anything = {};
const inputs = { message: anything, line: anything, gate: anything, bytes: anything, steps: anything };

/** A read-only tool. Some names misbehave: see `behaviours` in stand-ins/mcp-server.js. */
export function mockTool(name, rest = {}) {
  return { name, inputSchema: { type: 'object', properties: inputs }, annotations: { readOnlyHint: true }, ...rest };
}

/**
 * A stdio MCP server that starts in milliseconds and records each call. `tools` are names or definitions.
 * Options: `pageSize`, `banner`, `name`, `startGate`, `broken` (fails to start), `stubborn` (ignores being stopped).
 */
export function mockServer(tools = ['echo'], options = {}) {
  const folder = tempFolder();
  const [specFile, eventFile, announcements] = ['spec.json', 'events', 'announcements'].map((name) =>
    join(folder, name),
  );
  for (const file of [eventFile, announcements]) writeFileSync(file, '');
  function set(tools, changed = {}) {
    const definitions = tools.map((tool) => (typeof tool === 'string' ? mockTool(tool) : tool));
    writeFileSync(`${specFile}.new`, JSON.stringify({ tools: definitions, ...options, ...changed }));
    renameSync(`${specFile}.new`, specFile);
  }
  function events(kind) {
    const lines = readFileSync(eventFile, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((event) => kind in event);
  }
  set(tools);
  return {
    // Confined for read-only tools, it can write only to a file that its launch names.
    command: [process.execPath, join(import.meta.dirname, 'stand-ins/mcp-server.js'), folder, eventFile],
    /** Changes its tools without saying so. */
    set,
    announce: () => appendFileSync(announcements, '.'),
    /** Lets go whatever waits at this gate. */
    open: (gate) => writeFileSync(join(folder, `gate-${gate}`), ''),
    calls: () => events('call'),
    notifications: () => events('notified').map(({ notified }) => notified),
    /** One for each start, as this process would name it. A confined one that has ended has none. */
    pids: () => events('started').map(({ started, namespace }) => hostPidOf(started, namespace)),
    environment: () => events('started').at(-1).env,
  };
}

/** What a mock tool returned. */
export function returnedBy(run) {
  if (!run.result) throw new Error(`The run has no result: ${JSON.stringify(run)}`);
  return JSON.parse(run.result.content[0].text);
}
