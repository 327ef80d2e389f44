import type { Guard } from '../../platform/calls/guard.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { HermesProfile } from '../../platform/hermes/types.ts';
import { markerFor } from '../../platform/vault/contract/secrets.ts';
import { markedNamesIn, markerStarts } from '../../platform/vault/masked-text.ts';
import type { Secrets } from './secrets.ts';

const writingTools = ['write_file', 'patch', 'terminal', 'execute_code', 'mcp__*'];

/** An agent that read a masked file and saves it again would replace the real value by its marker. */
export function writeBackGuard(secrets: Secrets, profile: HermesProfile): Guard {
  function refuseMarkers(args: JsonObject): undefined {
    if (secrets.all().length === 0) return;
    const marked = markedNamesIn(args);
    if (marked.length === 0) return;
    const name = [...secrets.all(), ...profile.credentials()].find(({ name }) => marked.includes(name))?.name;
    if (!name) return;
    throw new Refusal(
      'invalid_request',
      `${markerFor(name)} only stands for a secret in what you read. Writing it would destroy the real value. ` +
        `Change the lines around it and leave its line alone, or write the value with a command that names $${name}.`,
    );
  }
  return {
    id: 'secret-markers',
    name: 'secret markers',
    topics: ['secrets'],
    calls: () => (secrets.all().length > 0 ? { tools: writingTools, mentioning: markerStarts } : undefined),
    // Of the tools that the service runs, only those that it passes through can write a file.
    before: ({ place, tool, asked }) => (place || tool.id !== undefined ? refuseMarkers(asked) : undefined),
  };
}
