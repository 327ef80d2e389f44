import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Json } from '../../../platform/contract/json.ts';
import {
  type ContentBlock,
  presentations,
  type RunResult,
  runFileScheme,
} from '../../../platform/contract/tool-data.ts';

/** Keeps what the tool produced, and drops what it says about itself or the owner's disk. */
export function resultForGuest({ content, structuredContent, _meta }: CallToolResult): RunResult {
  return {
    content: content.map(blockForGuest),
    structuredContent: structuredContent as Json | undefined,
    presentation: presentations.find((name) => name === _meta?.['sharelet/presentation']),
  };
}

function blockForGuest(block: CallToolResult['content'][number]): ContentBlock {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'image':
    case 'audio':
      return { type: block.type, data: block.data, mimeType: block.mimeType };
    case 'resource': {
      const { _meta, ...resource } = block.resource;
      return { type: 'resource', resource: { ...resource, uri: withoutFolders(resource.uri) } };
    }
    case 'resource_link': {
      const { uri, name, description, mimeType, size } = block;
      return { type: 'resource_link', uri: withoutFolders(uri), name, description, mimeType, size };
    }
  }
}

/** A tool must not pass its own link off as a file of the run, either. */
function withoutFolders(uri: string): string {
  const isLocal = /^(file:|[a-z]:[\\/]|[\\/~])/i.test(uri) || uri.startsWith(runFileScheme);
  return isLocal ? `file:///${uri.split(/[\\/:]/).at(-1)}` : uri;
}
