import type { CallToolResult } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../platform/contract/json.ts';
import type { AddedTool, Tool } from '../servers/api.ts';

const asData = (data: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(data) }],
  structuredContent: data as JsonObject,
});

/** What Hermes offers as tools for a server's resources and prompts. The prefix keeps them apart from its own tools. */
export const addedTools = new Map<string, AddedTool>([
  [
    'hermes:list_resources',
    async (client, _args, options) => asData({ resources: (await client.listResources(undefined, options)).resources }),
  ],
  [
    'hermes:read_resource',
    async (client, { uri }, options) => {
      const { contents } = await client.request({ method: 'resources/read', params: { uri } }, options);
      return {
        content: contents.map((resource) =>
          'text' in resource ? { type: 'text', text: resource.text } : { type: 'resource', resource },
        ),
      };
    },
  ],
  [
    'hermes:list_prompts',
    async (client, _args, options) => asData({ prompts: (await client.listPrompts(undefined, options)).prompts }),
  ],
  [
    'hermes:get_prompt',
    async (client, { name, arguments: values }, options) => {
      const { messages } = await client.request(
        { method: 'prompts/get', params: { name, arguments: values } },
        options,
      );
      return { content: messages.map(({ content }) => content) };
    },
  ],
]);

/** A server can have a tool of the same name, so Hermes's are told by their wording. */
export function addedNameOf({ name, description }: Tool): string | undefined {
  return addedTools.has(`hermes:${name}`) && / from MCP server '.*'$/.test(description) ? `hermes:${name}` : undefined;
}
