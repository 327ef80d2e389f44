import type { ToolSummary } from '../servers/contract/tools.ts';

type Searchable = Pick<ToolSummary, 'id' | 'title' | 'description'>;

/** The tools that hold every word of a query, with matches by name before those by description. */
export function searchTools<Tool extends Searchable>(tools: Tool[], query: string): Tool[] {
  const words = folded(query)
    .split(/[\s_-]+/)
    .filter(Boolean);
  if (words.length === 0) return tools;
  const [byName, byDescription]: [Tool[], Tool[]] = [[], []];
  for (const tool of tools) {
    const name = folded(`${tool.id} ${tool.title}`);
    const missing = words.filter((word) => !name.includes(word));
    const description = missing.length > 0 ? folded(tool.description) : '';
    if (missing.length === 0) byName.push(tool);
    else if (missing.every((word) => description.includes(word))) byDescription.push(tool);
  }
  return [...byName, ...byDescription];
}

function folded(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}
