import { prepareCheckout } from './setup/checkout.js';

prepareCheckout();

// The service runs in this process, so no parent is left to hold memory or to lose a signal.
process.argv.splice(2, 0, 'start');
await import('../dist/cli.js');
