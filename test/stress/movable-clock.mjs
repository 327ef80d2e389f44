// Preloaded into the service: its wall clock is ahead by the milliseconds in a file, which is read on SIGUSR2.
import { readFileSync, rmSync } from 'node:fs';

const realNow = Date.now;
let ahead = 0;
Date.now = () => realNow() + ahead;
process.on('SIGUSR2', () => {
  ahead = Number(readFileSync(process.env.CLOCK_FILE, 'utf8'));
  rmSync(process.env.CLOCK_FILE);
});
