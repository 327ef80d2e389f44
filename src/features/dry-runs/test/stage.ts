import { openStage as openHome } from '../../../../test/support/stage.ts';

export { isRoot, otherGroup } from '../../../../test/support/stage.ts';

/** An unprivileged user's home and service, with the means to start dry runs there. */
export async function openStage(options = {}) {
  const stage = await openHome(options);
  const { exec, cliPath } = stage;
  return Object.assign(stage, {
    async dryRun(script, request = {}) {
      const root = request.root ?? (await stage.folder(script));
      return dryRunOf(stage, await stage.service.owner('POST', '/ghost', { root, ...request }));
    },
    /** `sharelet ghost …`, typed in a folder. */
    async ghost(cwd, words, options = {}) {
      const result = await exec([process.execPath, cliPath, 'ghost', ...words], { cwd, ...options });
      return { ...result, json: words.includes('--json') ? JSON.parse(result.stdout) : undefined };
    },
  });
}

export function dryRunOf(stage, started) {
  const call = (method, path = '', body = undefined) =>
    stage.service.owner(method, `/ghost/${started.id}${path}`, body);
  const changes = async () => (await call('GET', '/changes')).changes;
  const run = (script, request) => runIn(stage.service, started.id, { command: ['sh', '-c', script], ...request });
  return {
    ...started,
    call,
    changes,
    run,
    /** What the agent does. */
    async shell(script) {
      const { code, stdout, stderr } = await run(`set -e; ${script}`);
      if (code !== 0) throw new Error(`${script}\n${stderr}`);
      return stdout;
    },
    /** What the owner does meanwhile. */
    owner: (script) => stage.shell(script, started.root),
    byPath: async () => Object.fromEntries((await changes()).map((change) => [change.path, change])),
    async apply(paths) {
      const chosen = (await changes()).filter(({ path }) => !paths || paths.includes(path));
      if (chosen.length === 0) return { applied: [], merged: [], conflicts: [] };
      return call('POST', '/apply', { changes: chosen.map(({ id }) => ({ id })), confirmHighRisk: true, ends: true });
    },
  };
}

export async function runIn({ origins, ownerKey }, id, { signal, door = 'api', key = ownerKey, ...request }) {
  const response = await fetch(`${origins.console}/${door}/ghost/${id}/commands`, {
    method: 'POST',
    signal,
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    body: JSON.stringify(request),
  });
  if (!response.ok) throw Object.assign(new Error(), (await response.json()).error);
  const events = (await response.text())
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const output = (name) => Buffer.concat(events.map((event) => Buffer.from(event[name] ?? '', 'base64'))).toString();
  return { code: events.at(-1).exit, stdout: output('stdout'), stderr: output('stderr') };
}
