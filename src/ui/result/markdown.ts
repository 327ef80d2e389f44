import purify from 'dompurify';
import { Marked, type Token, type Tokens } from 'marked';
import { hasSameNumbers, hasStandIns, hideOperators, showOperators } from './markdown-numbers.ts';
import { outsideAddress, outsideAttributes } from './outside-link.tsx';

/** The page has its title and the result's own heading above. */
const TOP_HEADING = 3;
const TAGS = 'a blockquote br code del div em h3 h4 h5 h6 hr li ol p pre span strong table tbody td th thead tr ul';

const marked = new Marked({
  breaks: true,
  tokenizer: {
    // With these two off, raw HTML is ordinary text.
    html: () => undefined,
    tag: () => undefined,
    // A line such as "[1]: 500" would vanish.
    def: () => undefined,
    // One tilde means "about" or "to". `false` leaves the rest to marked.
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
  renderer: {
    // Loading an image would tell its host who is reading, and when.
    image({ href, raw, text }) {
      return this.link({ type: 'link', raw, href, text, tokens: [{ type: 'text', raw, text }] });
    },
    link({ href, raw, text }) {
      const isLink = text !== '' && (outsideAddress.test(href) || !/\p{N}/u.test(raw));
      return isLink ? false : this.text({ type: 'text', raw, text: raw });
    },
    // A browser would count the items itself, and show the minus of "- 5" as a bullet.
    list({ ordered, items }) {
      if (!ordered && !items.some(({ raw }) => /^\s*[-+] +\p{Sc}?\.?\p{N}/u.test(raw))) return false;
      const rows = items.map(({ raw, tokens }) => {
        const [marker = ''] = /\d+[.)]|[-+*]/.exec(raw) ?? [];
        return `<li><span>${marker}</span> <div>${this.parser.parse(tokens)}</div></li>\n`;
      });
      return ordered ? `<ol>${rows.join('')}</ol>` : `<ul>${rows.join('')}</ul>`;
    },
    // Without the line break, the numbers on either side would be one in the element's text.
    br: () => '<br>\n',
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
});

/** Formats a text block by block. A block that would lose a cell or change a number is shown as it was written. */
export function renderMarkdown(text: string): DocumentFragment | undefined {
  if (hasStandIns(text)) return undefined;
  const blocks = marked.lexer(hideOperators(text)).filter(({ type }) => type !== 'space');
  const headings: Tokens.Generic[] = [];
  const overfull = new Set<Token>();
  for (const block of blocks) {
    marked.walkTokens([block], (token) => {
      if (token.type === 'heading') headings.push(token);
      if (token.type === 'table' && hasSurplusCells(token as Tokens.Table)) overfull.add(block);
      if ('href' in token) token.href = showOperators(token.href);
    });
  }
  const top = headings.reduce((least, { depth }) => Math.min(least, depth), 6);
  for (const heading of headings) heading.depth = Math.min(heading.depth - top + TOP_HEADING, 6);

  const fragment = sanitised(showOperators(blocks.map((block) => `<div>${marked.parser([block])}</div>`).join('')));
  for (const [index, element] of [...fragment.children].entries()) {
    const block = blocks[index] as Token;
    const source = showOperators(block.raw).replace(/^\n+|(?<!\n)\n+$/g, '');
    if (!overfull.has(block) && hasSameNumbers(source, element.textContent)) element.replaceWith(...element.childNodes);
    else Object.assign(element, { className: 'result-text', textContent: source });
  }
  return fragment;
}

/** Markdown drops the cells of a row that the table's head has no column for. */
function hasSurplusCells({ raw, header }: Tokens.Table): boolean {
  return raw.split('\n').some((row) => {
    const cells = row.replace(/\\./g, 'x').trim().replace(/^\|/, '').split('|');
    return cells.slice(header.length).some((cell) => cell.trim() !== '');
  });
}

function sanitised(html: string): DocumentFragment {
  const fragment =
    purify.sanitize(html, {
      ALLOWED_TAGS: TAGS.split(' '),
      ALLOWED_ATTR: ['href', 'align'],
      ADD_URI_SAFE_ATTR: ['align'],
      ALLOWED_URI_REGEXP: outsideAddress,
      ALLOW_ARIA_ATTR: false,
      ALLOW_DATA_ATTR: false,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll('a')) {
    if (link.href) Object.assign(link, outsideAttributes);
    else link.replaceWith(...link.childNodes);
  }
  // It may scroll sideways, which a keyboard can do only with focus.
  for (const table of fragment.querySelectorAll('table')) table.tabIndex = 0;
  return fragment;
}
