import { prepareCheckout } from './setup/checkout.js';

prepareCheckout();

const { runnerImport } = await import('vite');
const { module } = await runnerImport('./test/formats/keep.ts', { logLevel: 'warn' });
await module.keepFolder();
