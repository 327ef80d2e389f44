import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';
import { dist } from '../../../build/files.ts';
import { page } from '../../../build/page.ts';

const scriptRunner: Plugin = {
  name: 'script-runner',
  closeBundle: () =>
    copyFileSync(join(import.meta.dirname, 'hermes/run_script.py'), join(dist, 'children/run_script.py')),
};

export default [
  page({
    name: 'secret',
    root: join(import.meta.dirname, 'entry-page'),
    base: '/secret/',
    includesArea: (area) => ['common', 'secret-entry'].includes(area),
    plugins: [scriptRunner],
  }),
];
