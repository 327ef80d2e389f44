import { prepareCheckout } from './setup/checkout.js';
import { run } from './setup/run.js';
import { installSystemPackages } from './setup/system.js';

installSystemPackages();
prepareCheckout();
run(
  'node_modules/.bin/vitest',
  ['run', '--no-file-parallelism', '--reporter=verbose', `test/stress/${process.argv[2] ?? ''}`],
  {
    stdio: 'inherit',
    env: { ...process.env, STRESS: 'full' },
  },
);
