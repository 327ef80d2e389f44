import { prepareCheckout } from './setup/checkout.js';

const parent = process.ppid;
prepareCheckout();

// Under bash, Ctrl-C arrives twice: from the terminal, and passed on by npm. The echo must not cut the stop short.
process.once('SIGINT', () => {
  const ignore = () => {};
  process.on('SIGINT', ignore);
  setTimeout(() => process.off('SIGINT', ignore), 1000).unref();
});

// Under dash, a SIGTERM sent to npm ends the shell between us and never arrives.
if (process.env.npm_lifecycle_event === 'start') {
  setInterval(() => process.ppid === parent || process.emit('SIGTERM'), 500).unref();
}

// The service runs in this process, so that no further parent holds memory.
process.argv.splice(2, 0, 'start');
await import('../dist/cli.js');
