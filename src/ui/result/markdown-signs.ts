/**
 * MCP does not say whether a text is Markdown. Reading plain text as Markdown would eat its spaces,
 * asterisks and backslashes, so only marks that are rare by accident count. Lists read well either way.
 */
const signs = [
  // A heading. A lone `#` with code straight below it is a comment.
  /^(#{2,6} \S|# \S.{0,200}\r?\n\r?\n)/m,
  /^```[\w+-]{0,20}\r?$/m,
  // The rule under a table's head.
  /^\|? ?:?-{3,200}:? ?\| ?:?-{3}/m,
  /(?<![\w*/\\)])\*\*[\p{L}\p{N}]([^*\n]{0,200}[^\s*/\\])?\*\*(?![\w*/])/u,
  /\[[^[\]\n]{1,200}\]\((https?:\/\/|mailto:)/,
];

export function looksLikeMarkdown(text: string): boolean {
  return signs.some((sign) => sign.test(text));
}
