import { join } from 'node:path';
import { normalizePath, type Plugin } from 'vite';

export interface HtmlPage {
  /** The module that draws the page, relative to the page. */
  script: string;
  icon?: string;
  /** More HTML for the head and the body. */
  head?: string;
  body?: string;
}

/** Gives the build these HTML files, named by their paths below `root`, as if they were on disk. */
export function htmlPages(root: string, pages: Record<string, HtmlPage>): Plugin {
  const files = new Map(Object.entries(pages).map(([path, page]) => [normalizePath(join(root, path)), htmlOf(page)]));
  return {
    name: 'html-pages',
    enforce: 'pre',
    resolveId: (id) => (files.has(normalizePath(id)) ? normalizePath(id) : undefined),
    load: (id) => files.get(id),
  };
}

/** The empty icon keeps a browser from asking for one. */
function htmlOf({ script, icon = 'data:,', head = '', body = '' }: HtmlPage): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Sharelet</title>
<link rel="icon" href="${icon}">${head}
<script type="module" src="${script}"></script>
</head>
<body>${body}</body>
</html>
`;
}
