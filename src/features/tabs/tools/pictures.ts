import type { CallToolResult } from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import type { Agent } from '../../../platform/agents/agents.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { newId } from '../../../platform/system/keys.ts';
import type { FileData } from '../contract/commands.ts';
import { tabLimits } from '../contract/tabs.ts';

/** The latest screenshots and GIFs, each for the agent that took it. They are never written to disk. */
export class Pictures {
  readonly #files = new LRUCache<string, FileData>({ max: tabLimits.screenshots });

  show(agent: Agent, file: FileData, caption: string): CallToolResult {
    const id = newId();
    this.#files.set(`${agent.id} ${id}`, file);
    return {
      content: [
        { type: 'text', text: `${caption} imageId: ${id}` },
        { type: 'image', mimeType: file.mimeType, data: file.data },
      ],
    };
  }

  get(agent: Agent, id: string): FileData {
    const file = this.#files.peek(`${agent.id} ${id}`);
    if (!file)
      throw new Refusal('not_found', `No picture has that imageId. Only the last ${tabLimits.screenshots} are kept.`);
    return file;
  }
}
