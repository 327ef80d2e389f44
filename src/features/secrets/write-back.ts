import type { GuardedCall } from '../../platform/calls/agent-tool.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { HermesGuard, HermesProfile } from '../../platform/hermes/types.ts';
import { markerFor } from '../../platform/vault/contract/secrets.ts';
import { markedNamesIn, markerStarts } from '../../platform/vault/masked-text.ts';
import type { Secrets } from './secrets.ts';

const writingTools = ['write_file', 'patch', 'terminal', 'execute_code', 'mcp__*'];

/** An agent that read a masked file and saves it again would replace the real value by its marker. */
export function writeBackGuards(
  secrets: Secrets,
  profile: () => HermesProfile,
): { guardCall(call: GuardedCall): undefined; inHermes: HermesGuard } {
  function refuseMarkers(args: JsonObject): undefined {
    if (secrets.all().length === 0) return;
    const marked = markedNamesIn(args);
    if (marked.length === 0) return;
    const name = [...secrets.all(), ...profile().credentials()].find(({ name }) => marked.includes(name))?.name;
    if (!name) return;
    throw new Refusal(
      'invalid_request',
      `${markerFor(name)} only stands for a secret in what you read. Writing it would destroy the real value. ` +
        `Change the lines around it and leave its line alone, or write the value with a command that names $${name}.`,
    );
  }
  return {
    guardCall: ({ tool, args }) => (tool.id === undefined ? undefined : refuseMarkers(args)),
    inHermes: {
      name: 'secret markers',
      calls: () => (secrets.all().length > 0 ? { tools: writingTools, mentioning: markerStarts } : undefined),
      before: ({ asked }) => refuseMarkers(asked),
    },
  };
}
