import { prepareCheckout } from './setup/checkout.js';
import { installSystemPackages } from './setup/system.js';

installSystemPackages();
prepareCheckout();

// Node 20 cannot run TypeScript by itself.
const { runnerImport } = await import('vite');
const { module } = await runnerImport('./bench/support/main.ts', { logLevel: 'warn' });
await module.main(process.argv.slice(2));
