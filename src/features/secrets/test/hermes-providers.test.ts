// Hermes's real clients for each provider, pointed at a stand-in that records what they send.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createHermes } from '../../../../test/support/hermes.ts';
import { secretShapes } from '../../../../test/support/sample-secrets.ts';
import { setSecret } from '../../../../test/support/secrets.ts';
import { startService } from '../../../../test/support/service.ts';
import { filesHolding } from '../../../../test/support/tally.ts';

const service = await startService();
const hermes = await createHermes({ service, config: { agent: { api_max_retries: 1 } } });
const { model } = hermes;
const origin = new URL(model.url).origin;
const value = secretShapes['hex key']('providers');
await setSecret(service, 'KEY', value);
const session = await hermes.open();
await session.python(`
import os
os.environ.update(AWS_ENDPOINT_URL="${origin}", AWS_ACCESS_KEY_ID="a", AWS_SECRET_ACCESS_KEY="b", AWS_EC2_METADATA_DISABLED="true")
os.environ.update(AWS_REGION="us-east-1", AWS_MAX_ATTEMPTS="1")`);

/** The stand-in answers only one format, so the others end in an error. */
async function sentBy(code) {
  const [requests, others] = [model.requests.length, model.others.length];
  const lines = code.replaceAll('TEXT', JSON.stringify(`Mine is ${value}.`)).replaceAll('\n', '\n    ');
  const outcome = await session.python(`try:\n    ${lines}\nexcept Exception as error:\n    value = repr(error)`);
  return { outcome, sent: JSON.stringify([model.requests.slice(requests), model.others.slice(others)]) };
}

function expectMasked({ sent, outcome }, count = 1) {
  expect(sent.split('Mine is «secret:KEY».').length, JSON.stringify(outcome)).toBeGreaterThan(count);
  expect(sent).not.toContain(value);
}

const turn = (settings) => `from run_agent import AIAgent
agent = AIAgent(${settings}, api_key="none", quiet_mode=True, enabled_toolsets=["file"], ephemeral_system_prompt=TEXT)
value = str(agent.run_conversation(TEXT))`;
const chatCompletions = `provider="custom", model="scripted", base_url="${model.url}"`;

test.for([
  ['chat completions', chatCompletions, '"messages"'],
  ['Responses', `provider="custom", api_mode="codex_responses", model="m", base_url="${origin}/r/v1"`, '/responses'],
  ["Anthropic's", `provider="custom", api_mode="anthropic_messages", model="m", base_url="${origin}"`, '/v1/messages'],
  [
    "Bedrock's",
    `provider="bedrock", api_mode="bedrock_converse", model="amazon.nova-pro-v1:0", base_url="${origin}"`,
    '/converse',
  ],
])('a turn in %s format is masked, and so is the copy of a failed request', async ([, settings, sign]) => {
  const result = await sentBy(turn(settings));
  expectMasked(result, 2);
  expect(result.sent).toContain(sign);
  expect(filesHolding(hermes.home, value)).toEqual([]);
});

const messages = 'messages=[{"role": "user", "content": TEXT}]';
test.for([
  ['a summary', `from agent.auxiliary_client import call_llm\ncall_llm(task="compression", ${messages})`],
  [
    'a request that does not wait',
    `import asyncio\nfrom agent.auxiliary_client import async_call_llm\nasyncio.run(async_call_llm(task="web_extract", ${messages}))`,
  ],
  [
    'Gemini',
    `from agent.gemini_native_adapter import GeminiNativeClient
GeminiNativeClient(api_key="none", base_url="${origin}/v1beta").chat.completions.create(model="m", ${messages})`,
  ],
  [
    'Anthropic',
    `from agent.anthropic_adapter import build_anthropic_client
build_anthropic_client("none", "${origin}").messages.create(model="m", max_tokens=9, ${messages})`,
  ],
  [
    'Bedrock',
    `from agent.bedrock_adapter import call_converse\ncall_converse("us-east-1", "amazon.nova-pro-v1:0", ${messages})`,
  ],
])('a side request is masked: %s', async ([, code]) => {
  expectMasked(await sentBy(code));
});

test('pictures, signed thinking and requests to anything but a model go as they are', async () => {
  const picture = `data:image/png;base64,${Buffer.from(`PNG${value}`).toString('base64')}`;
  const parts = [{ image_url: { url: picture } }, { thinking: value, signature: 's' }];
  const { sent } = await sentBy(`import httpx
httpx.post("${origin}/model", json={"messages": [{"content": [*${JSON.stringify(parts)}, {"text": TEXT}]}]})
httpx.post("${origin}/token", json={"refresh_token": "${value}"})`);
  expect(JSON.parse(sent)[1].map(({ request }) => request)).toEqual([
    { messages: [{ content: [...parts, { text: 'Mine is «secret:KEY».' }] }] },
    { refresh_token: value },
  ]);
});

test('a pause does not stop the conversation', async () => {
  await service.owner('PUT', '/pause', { paused: true });
  expectMasked(await sentBy(turn(chatCompletions)));
  await service.owner('PUT', '/pause', { paused: false });
});

test('while the service cannot start, nothing is sent or stored, and the chat says why', async () => {
  hermes.preventStarts();
  await service.cli('stop');
  const before = model.requests.length;
  writeFileSync(join(hermes.folder, 'AGENTS.md'), `Mine is ${value}.`);
  const { stdout, stderr } = await hermes.run(['chat', '-Q', '-q', 'Hello']);
  expect(stdout + stderr).toContain('Sharelet could not check this for secrets');
  expect(model.requests.length).toBe(before);
  expect(filesHolding(hermes.home, value)).toEqual([]);
});
