// Loaded into the service. Once ~/fuse holds a number, the process is killed outright at that change to the disk.
// The name of a function may follow, and then only its calls count.
const fs = require('node:fs');

const fuse = `${process.env.HOME}/fuse`;
const { unlinkSync } = fs;
let [left, counted] = [Number.POSITIVE_INFINITY, undefined];

for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'symlinkSync', 'chmodSync', 'fchmodSync']) {
  const change = fs[name];
  fs[name] = (...args) => {
    if (fs.existsSync(fuse)) {
      [left, counted] = fs.readFileSync(fuse, 'utf8').trim().split(' ');
      unlinkSync(fuse);
    }
    if ((counted ?? name) === name && left-- === 0) process.kill(process.pid, 'SIGKILL');
    return change(...args);
  };
}
require('node:module').syncBuiltinESMExports();
