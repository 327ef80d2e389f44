import { join } from 'node:path';
import { headStart } from '../../../build/head-start.ts';
import { inlineEntry } from '../../../build/inline-entry.ts';
import { page } from '../../../build/page.ts';

const root = join(import.meta.dirname, 'guest-page');

export default [
  page({
    name: 'guest',
    root,
    html: {
      head: '<meta name="description" content="Someone has shared a tool with you. Open the link to use it in your browser.">',
      body: '<noscript><p class="notice">This page needs JavaScript.</p></noscript>',
    },
    includesArea: (area) => ['common', 'guest', 'form', 'result'].includes(area),
    plugins: [headStart(join(root, 'head-start.ts')), inlineEntry()],
    // Its rarer styles weigh less than a request for them.
    cssCodeSplit: false,
  }),
];
