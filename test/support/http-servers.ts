import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { Server as OldServer } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { mockTool } from './mock-server.ts';
import { atFileEnd } from './service.ts';

const info = { name: 'mock', version: '1' };
const tools = ['echo', 'ask', 'hang'].map((name) => mockTool(name));
const reply = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const question = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { colour: { type: 'string' } } },
});

/** Each makes a request handler from an official SDK. */
const kinds = {
  modern(calls) {
    const handler = createMcpHandler(() => {
      const server = new Server(info, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({ tools }));
      server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
        const answer = mcpReq.inputResponses?.colour;
        if (answer) return reply(answer);
        calls.push(params.name);
        if (params.name === 'hang') return new Promise(() => {});
        if (params.name !== 'ask') return reply(params.arguments);
        const colour = { method: 'elicitation/create', params: question(params.arguments.message) };
        return { resultType: 'input_required', inputRequests: { colour } };
      });
      return server;
    });
    return toNodeHandler(handler);
  },
  legacy: (calls, sessions) => async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (session) => sessions.set(session, transport),
    });
    await oldServer(calls).connect(transport);
    await transport.handleRequest(request, response);
  },
  sse: (calls, sessions) => (request, response) => {
    if (request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      return oldServer(calls).connect(transport);
    }
    const transport = sessions.get(request.url.split('sessionId=')[1]);
    return transport ? transport.handlePostMessage(request, response) : response.writeHead(404).end();
  },
};

function oldServer(calls) {
  const server = new OldServer(info, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId }) => {
    calls.push(params.name);
    if (params.name === 'hang') return new Promise(() => {});
    if (params.name !== 'ask') return reply(params.arguments);
    return reply(await server.elicitInput(question(params.arguments.message), { relatedRequestId: requestId }));
  });
  return server;
}

/**
 * An MCP server on loopback with the tools `echo`, `ask` and `hang`. With `oauth`, it is its own provider too.
 * `provider` may be changed: `named` is another provider to send clients to, and `legacy` names none.
 */
export async function httpServer(kind = 'modern', { oauth = false, ...provider } = {}) {
  const [calls, requests, sessions, tokens] = [[], [], new Map(), new Set()];
  const handle = kinds[kind](calls, sessions);
  const guard = oauth ? oauthGuard(tokens, provider, handle) : handle;
  const server = createServer((request, response) => {
    requests.push(request.headers);
    guard(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  atFileEnd(close);
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { url, provider, calls, requests, sessions, tokens, close, cut: () => server.closeAllConnections() };
}

/** Stands in for a provider whose user agrees at once. */
function oauthGuard(tokens, provider, next) {
  const challenges = new Map();
  return async (request, response) => {
    const { origin, pathname, searchParams } = new URL(request.url, `http://${request.headers.host}`);
    const send = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname.startsWith('/.well-known/oauth-protected-resource')) {
      if (provider.legacy) return send({}, 404);
      return send({ resource: `${origin}/mcp`, authorization_servers: [provider.named ?? origin] });
    }
    if (pathname === '/.well-known/oauth-authorization-server') {
      return send({
        issuer: origin + (provider.issuerEnding ?? ''),
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    }
    if (pathname === '/register') return send({ ...(await json(request)), client_id: 'client' }, 201);
    if (pathname === '/authorize') {
      const code = randomUUID();
      challenges.set(code, searchParams.get('code_challenge'));
      const query = new URLSearchParams({ code, state: searchParams.get('state') });
      return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${query}` }).end();
    }
    if (pathname === '/token') {
      if (provider.refusesClient) return send({ error: 'invalid_client' }, 401);
      const form = new URLSearchParams(await text(request));
      const proof = createHash('sha256')
        .update(`${form.get('code_verifier')}`)
        .digest('base64url');
      const isValid = form.get('refresh_token') === 'refresh' || challenges.get(form.get('code')) === proof;
      if (!isValid) return send({ error: 'invalid_grant' }, 400);
      const token = randomUUID();
      tokens.add(token);
      return send({ access_token: token, token_type: 'Bearer', refresh_token: 'refresh' });
    }
    if (tokens.has(request.headers.authorization?.slice('Bearer '.length))) return next(request, response);
    return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
  };
}
