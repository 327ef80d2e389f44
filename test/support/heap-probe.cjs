// Loaded into the service with --require. At SIGUSR2 it collects garbage, and notes the bytes that are still held.
const { appendFileSync } = require('node:fs');

process.on('SIGUSR2', () => {
  // The second takes what the first has only just let go of.
  gc();
  gc();
  const { heapUsed, external } = process.memoryUsage();
  appendFileSync(process.env.HEAP_PROBE_FILE, `${heapUsed + external}\n`);
});
