import { z } from 'zod';
import type { ToolCall } from '../../platform/calls/agent-tool.ts';
import { messageOf, Refusal } from '../../platform/contract/errors.ts';
import { decodeUtf8 } from '../../platform/contract/utf8.ts';
import { awakeTimeout } from '../../platform/system/awake.ts';
import { readCapped } from '../../platform/system/capped.ts';
import { markerFor, referencedNames, secretReference } from '../../platform/vault/contract/secrets.ts';
import { createMasker } from '../../platform/vault/masking/masker.ts';
import { secretLimits } from './contract/secrets.ts';
import type { Lending } from './lending.ts';
import type { Secret } from './rules.ts';
import type { Secrets } from './secrets.ts';

/** These would send the request elsewhere, or bring an echo back in pieces or in a form that cannot be masked. */
const ownHeaders =
  /^(host|range|accept-encoding|accept-charset|content-length|transfer-encoding|connection|upgrade|(x-)?forwarded.*)$/i;

export const fetchSchema = z.strictObject({
  url: z.string().max(8192),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET'),
  headers: z.record(z.string(), z.string()).default({}).describe('Such as {"Authorization": "Bearer {{secret:NAME}}"}'),
  basicAuth: z
    .string()
    .optional()
    .describe("A secret's name. It is sent as the password of the user name saved with it."),
  body: z.string().optional(),
});

type Wanted = z.output<typeof fetchSchema>;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
  note?: string;
}

/** Sends one request with secrets attached, and follows no redirect. Even a short value is masked in what comes back. */
export async function fetchWithSecrets(
  wanted: Wanted,
  call: ToolCall,
  lending: Lending,
  secrets: Secrets,
): Promise<Reply> {
  const lent = await lending.toSite(namesIn(wanted), wanted.url, described(wanted), call);
  // The base64 of a very short value is too short to be found by itself.
  const basic = lent
    .filter(({ name }) => name === wanted.basicAuth)
    .map((secret) => ({ value: basicToken(secret), marker: markerFor(secret.name), held: true }));
  call.alsoMask(secrets.maskerHolding(lent));
  call.alsoMask(createMasker(basic));
  const signal = AbortSignal.any([call.signal, awakeTimeout(secretLimits.fetchSeconds * 1000)]);
  try {
    return await replyOf(await fetch(requestOf(wanted, lent), { redirect: 'manual', signal }));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = messageOf((error as Error).cause ?? error);
    throw new Refusal('tool_unavailable', `No whole reply came (${cause}). The request may have been carried out.`);
  }
}

function namesIn({ url, method, headers, basicAuth, body = '' }: Wanted): string[] {
  const refuse = (message: string): never => {
    throw new Refusal('invalid_request', message);
  };
  const own = Object.keys(headers).find((name) => ownHeaders.test(name));
  if (own) refuse(`The header ${own} cannot be set.`);
  if (referencedNames(body).length > 0)
    refuse('A secret goes in a header or the URL, never in the body, which a site could publish.');
  if (body && (method === 'GET' || method === 'HEAD')) refuse(`A ${method} request has no body.`);
  if (!URL.canParse(url) || /[{}@]/.test(/^[^/]*\/\/[^/?#]*/.exec(url)?.[0] ?? '{')) {
    refuse('Give a whole URL, with no user name or secret before its path.');
  }
  const names = [url, ...Object.values(headers)].flatMap(referencedNames).concat(basicAuth ?? []);
  return names.length > 0
    ? [...new Set(names)]
    : refuse('Name a secret as {{secret:NAME}} in a header or the URL, or as basicAuth.');
}

function described({ method, url, headers, basicAuth, body }: Wanted): string {
  const lines = Object.entries({ ...headers, ...(basicAuth && { 'Basic authentication': basicAuth }) });
  return [`${method} ${url}`, ...lines.map((line) => line.join(': ')), ...(body ? ['', body] : [])].join('\n');
}

function basicToken({ username, value }: Secret): string {
  return Buffer.from(`${username ?? ''}:${value}`).toString('base64');
}

function requestOf({ url, method, headers, basicAuth, body }: Wanted, lent: Secret[]): Request {
  const named = (name: string): Secret => lent.find((secret) => secret.name === name) as Secret;
  const filled = (text: string, encode: (value: string) => string): string =>
    text.replace(secretReference, (_all, name) => encode(named(name).value));
  const sent = Object.entries(headers).map(([name, text]): [string, string] => [
    name,
    Buffer.from(filled(text, String)).toString('latin1'),
  ]);
  if (basicAuth) sent.push(['authorization', `Basic ${basicToken(named(basicAuth))}`]);
  try {
    // Bot APIs take a token with a colon in the path.
    const address = filled(url, (value) => encodeURIComponent(value).replaceAll('%3A', ':'));
    return new Request(address, { method, headers: sent, body: body || undefined });
  } catch {
    // Its own message would quote the header.
    throw new Refusal('invalid_request', 'A header has an invalid name, or a line break in it or in its secret.');
  }
}

async function replyOf(response: Response): Promise<Reply> {
  const tooLarge = `The request was carried out, but its reply is over ${secretLimits.replyBytes / 1024 / 1024} MiB.`;
  const bytes = await readCapped(
    response.body ?? [],
    secretLimits.replyBytes,
    () => new Refusal('too_large', tooLarge),
  );
  const { status } = response;
  // A session cookie is as good as the secret that earned it.
  const shown = [...response.headers].filter(([name]) => name !== 'set-cookie');
  const headers = Object.fromEntries(shown.map(([name, text]) => [name, Buffer.from(text, 'latin1').toString()]));
  // Whatever charset it declares: an echoed value that was read in another one would get past the masker.
  const body = decodeUtf8(bytes);
  if (body === undefined)
    return {
      status,
      headers,
      body: '',
      note: `The body is ${bytes.length} bytes that are not UTF-8 text, and is left out.`,
    };
  const isRedirect = status >= 300 && status < 400 && 'location' in headers;
  return { status, headers, body, ...(isRedirect && { note: 'The redirect was not followed.' }) };
}
