// The "client" that MCP's conformance suite runs: it drives a running Sharelet as an owner and a guest would.
import { apiClient } from '../../../platform/contract/api-client.ts';

const {
  MCP_CONFORMANCE_SCENARIO: scenario,
  MCP_CONFORMANCE_CONTEXT: context = '{}',
  OWNER_API,
  OWNER_KEY,
} = process.env;
const owner = apiClient(OWNER_API, OWNER_KEY);
const name = scenario.replace('/', '-');
const url = process.argv.at(-1);
const given = JSON.parse(context);
const oauth = {
  clientId: given.client_id,
  clientSecret: given.client_secret,
  // Only a name: nobody fetches it.
  clientMetadataUrl: scenario.includes('cimd') ? 'https://conformance-test.local/client-metadata.json' : undefined,
  unattended: /client-credentials|cross-app/.test(scenario) ? await unattended() : undefined,
};

/** An owner knows which provider issued the credentials. The suite does not say, so its server is asked. */
async function unattended() {
  const metadata = await (await fetch(new URL('/.well-known/oauth-protected-resource/mcp', url))).json();
  const { idp_token_endpoint: tokenEndpoint, idp_client_id: clientId, idp_id_token: idToken } = given;
  return {
    issuer: metadata.authorization_servers[0],
    privateKey: given.private_key_pem,
    algorithm: given.signing_algorithm,
    identityProvider: idToken && { tokenEndpoint, clientId, idToken },
  };
}

let signInsLeft = 3;

async function isReady() {
  const { state, problem } = await owner('GET', `/servers/${name}?wait=20`);
  if (state === 'needs_sign_in' && signInsLeft-- > 0) {
    await fetch((await owner('POST', `/servers/${name}/sign-in`, {})).url);
  } else if (state !== 'starting') {
    if (problem) console.error(problem);
    return state === 'ready';
  }
  return isReady();
}

async function runTool({ id: toolId, name: tool, fingerprint }) {
  const [base, token] = (await owner('POST', '/links', { toolId, confirm: fingerprint, localOnly: true })).url.split(
    '#',
  );
  const guest = apiClient(`${base}/api/v1`, token);
  const input = tool === 'add_numbers' ? { a: 2, b: 3 } : {};
  let run = await guest('POST', '/runs', { input, requestId: crypto.randomUUID() });
  while (run.state === 'queued' || run.state === 'running') {
    run = run.question
      ? await guest('POST', `/runs/${run.id}/answer`, { questionId: run.question.id, action: 'accept', content: {} })
      : await guest('GET', `/runs/${run.id}?wait=20&seen=${run.revision}`);
  }
  return run;
}

await owner('POST', '/servers', { name, url, oauth, allow: { unconfined: true } });
if (await isReady()) {
  for (const tool of (await owner('GET', '/tools')).filter(({ server }) => server === name)) {
    let run = await runTool(tool);
    // A call that needs a wider scope is refunded, and the owner is asked to sign in again.
    if (run.refunded && (await isReady())) run = await runTool(tool);
    if (run.state !== 'succeeded') throw new Error(`${tool.id}: ${JSON.stringify(run)}`);
  }
}
await owner('DELETE', `/servers/${name}`);
