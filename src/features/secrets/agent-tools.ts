import { z } from 'zod';
import type { Agent } from '../../platform/agents/agents.ts';
import { type AgentTool, agentTool, dataResult } from '../../platform/calls/agent-tool.ts';
import type { Changes } from '../../platform/changes.ts';
import { limits } from '../../platform/contract/limits.ts';
import { holdUntil } from '../../platform/hold.ts';
import { shellQuoted } from '../../platform/system/shell-quoted.ts';
import { hasExpired, secretLimits } from './contract/secrets.ts';
import { fetchSchema, fetchWithSecrets } from './fetch.ts';
import type { Lending } from './lending.ts';
import type { Requests } from './requests.ts';
import type { Secret } from './rules.ts';
import { hostsSchema, nameSchema } from './schemas.ts';
import type { Secrets } from './secrets.ts';

interface Parts {
  changes: Changes;
  secrets: Secrets;
  lending: Lending;
  requests: Requests;
}

function described(secret: Secret): object {
  const { name, hosts, username, askEachUse } = secret;
  return {
    name,
    use: hosts.length > 0 ? `secret_fetch, to ${hosts.join(', ')}` : 'commands',
    ...(username !== null && { username }),
    ...(askEachUse && { needsApproval: true }),
    ...(hasExpired(secret) && { expired: true }),
  };
}

/** Each agent's tools, which tell it how to give its name in a shell. */
export function secretTools(parts: Parts): (agent: Agent) => AgentTool[] {
  const byName = new Map<string, AgentTool[]>();
  return ({ name }) => {
    const tools = byName.get(name) ?? toolsFor(name, parts);
    byName.set(name, tools);
    return tools;
  };
}

function toolsFor(agentName: string, { changes, secrets, lending, requests }: Parts): AgentTool[] {
  const flag = `--agent=${shellQuoted(agentName)} `;
  return [
    agentTool({
      name: 'secret_list',
      exact: ['name', 'use', 'username'],
      description:
        'Names the secrets that you may use without seeing them. A command gets one in its environment: in Hermes, write ' +
        `$NAME or {{secret:NAME}} in it; elsewhere run \`sharelet secret run ${flag}NAME -- sh -c 'COMMAND "$NAME"'\`. Output shows «secret:NAME» ` +
        'in its place. The owner may give you further names.',
      input: z.strictObject({
        waitFor: z
          .string()
          .optional()
          .describe('A name that you have requested: waits a while for the owner to give it.'),
      }),
      readOnly: true,
      async run({ waitFor = '' }, { agent, signal }) {
        const isOpen = (): boolean => requests.openOf(agent.id).includes(waitFor);
        if (isOpen()) {
          const listen = (wake: () => void): (() => void) => changes.on('secrets', () => isOpen() || wake());
          await holdUntil(listen, limits.agentWaitSeconds * 1000, signal);
        }
        const listed = secrets.all().filter(({ listed, maskOnly }) => listed && !maskOnly);
        const isListed = (name: string): boolean => listed.some((secret) => secret.name === name);
        const ended = requests
          .takeEndings(agent.id)
          .filter(([name, ending]) => ending !== 'given' || (secrets.find(name) && !isListed(name)));
        const isUnknown = waitFor && !isOpen() && !isListed(waitFor) && !ended.some(([name]) => name === waitFor);
        return dataResult({
          secrets: listed.map(described),
          stillRequested: requests.openOf(agent.id),
          ...(ended.length > 0 && { endedRequests: Object.fromEntries(ended) }),
          ...(isUnknown && { note: 'You have no open request for that name. Requests end when Sharelet stops.' }),
        });
      },
    }),
    agentTool({
      name: 'secret_request',
      exact: ['url'],
      description:
        'Asks the owner for a password, token or key. Never ask for one in the chat. Show the owner the link that this ' +
        'returns, then call secret_list with waitFor. You never see the value. Replacing a secret needs approval first.',
      input: z.strictObject({
        name: nameSchema.describe('Such as DEPLOY_TOKEN'),
        why: z.string().trim().min(1).max(secretLimits.whyLength),
        hosts: hostsSchema
          .default([])
          .describe('If only secret_fetch needs it, the hosts that it is for. This is safer.'),
      }),
      async run(wanted, call) {
        const { url, expiresAt, isLocal } = await requests.ask(wanted, call);
        const note = isLocal
          ? 'It opens only on the computer where Sharelet runs. The owner can allow phones under Secrets in the console.'
          : undefined;
        return dataResult({ url, expiresAt: new Date(expiresAt).toISOString(), note });
      },
    }),
    agentTool({
      name: 'secret_fetch',
      description:
        'Sends an HTTP request with a secret that is bound to its host. Write {{secret:NAME}} in a header or in the URL. ' +
        'Redirects are not followed, and the reply is masked.',
      input: fetchSchema,
      run: async (wanted, call) => dataResult(await fetchWithSecrets(wanted, call, lending, secrets)),
    }),
  ];
}
