// Exits with 0 if renames can be watched here: the kernel holds a child's, and lets its memory be read.
import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { openKernel } from './kernel.ts';

(await openKernel()).holdRenames(({ thread, release }) => {
  openSync(`/proc/${thread}/mem`, 'r');
  release();
  process.exit(0);
});
// Nothing in /proc can be renamed, so this moves nothing.
spawn('mv', ['/proc/version', '/proc/moved'], { stdio: 'ignore' }).on('exit', () => process.exit(1));
