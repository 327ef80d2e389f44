import type { ToolSummary } from '../../../protocol/tools.ts';

type Searchable = Pick<ToolSummary, 'id' | 'title' | 'description'>;

/** Finds the tools that hold every word of a query, with matches by name before those by description. */
export function toolSearch<Tool extends Searchable>(tools: Tool[]): (query: string) => Tool[] {
  const entries = tools.map((tool) => {
    const name = folded(`${tool.id} ${tool.title}`);
    return { tool, name, all: `${name} ${folded(tool.description)}` };
  });
  return (query) => {
    const words = folded(query).split(/[\s_-]+/);
    const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
    return [
      ...entries.filter(({ name }) => holdsAll(name)),
      ...entries.filter(({ name, all }) => !holdsAll(name) && holdsAll(all)),
    ].map(({ tool }) => tool);
  };
}

function folded(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}
