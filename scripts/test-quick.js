import { check, lintAndCheckTypes } from './lint.js';
import { prepareSources } from './setup/checkout.js';
import { installPython } from './setup/python.js';

prepareSources();
installPython('python', 'test/requirements.txt');
lintAndCheckTypes();
check('node_modules/.bin/vitest', 'run', '--project', 'quick', ...process.argv.slice(2));
