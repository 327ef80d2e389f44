// Loaded into the service. Once ~/fuse holds a number, the process is killed outright at that change to the disk.
const fs = require('node:fs');

const fuse = `${process.env.HOME}/fuse`;
const { unlinkSync } = fs;
let left = Number.POSITIVE_INFINITY;

for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'symlinkSync', 'chmodSync', 'fchmodSync']) {
  const change = fs[name];
  fs[name] = (...args) => {
    if (fs.existsSync(fuse)) {
      left = Number(fs.readFileSync(fuse, 'utf8'));
      unlinkSync(fuse);
    }
    if (left-- === 0) process.kill(process.pid, 'SIGKILL');
    return change(...args);
  };
}
require('node:module').syncBuiltinESMExports();
