import type { Json } from '../../../../platform/contract/json.ts';

/** For a POSIX shell, in which nothing is special between single quotes. */
function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function curlExample(base: string, token: string, input: Json, requestId: string): string {
  return [
    `curl ${quoted(`${base}/runs`)}`,
    `-H ${quoted(`Authorization: Bearer ${token}`)}`,
    `-H ${quoted('Content-Type: application/json')}`,
    `-d ${quoted(JSON.stringify({ input, requestId }))}`,
  ].join(' \\\n  ');
}

export function mcpConfig(base: string, token: string, title: string): string {
  const name =
    title
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.slice(0, 4)
      .join('-') ?? 'shared-tool';
  const server = { type: 'http', url: `${base}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  return JSON.stringify({ mcpServers: { [name]: server } }, null, 2);
}
