import purify from 'dompurify';
import { Marked, type Tokens } from 'marked';
import { outsideAddress, outsideAttributes } from './outside-link.tsx';

/** The page has its title and the result's own heading above. */
const TOP_HEADING = 3;

const marked = new Marked({
  breaks: true,
  // With these two off, raw HTML is ordinary text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // Loading an image would tell its host who is reading, and when.
    image({ href, raw, text }) {
      const label = text || href;
      return this.link({ type: 'link', raw, href, text: label, tokens: [{ type: 'text', raw, text: label }] });
    },
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
});

export function renderMarkdown(text: string): DocumentFragment {
  const tokens = marked.lexer(text);
  const headings = tokens.filter((token): token is Tokens.Heading => token.type === 'heading');
  const top = headings.reduce((least, { depth }) => Math.min(least, depth), 6);
  for (const heading of headings) heading.depth = Math.min(heading.depth - top + TOP_HEADING, 6);

  const fragment =
    purify.sanitize(marked.parser(tokens), {
      ALLOWED_TAGS: 'a blockquote br code del em h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul'.split(
        ' ',
      ),
      ALLOWED_ATTR: ['href', 'align', 'start'],
      ADD_URI_SAFE_ATTR: ['align', 'start'],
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
