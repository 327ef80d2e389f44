// Loaded into the service. Once ~/fault holds a number, that call on a project's or a dry run's files fails, once.
const fs = require('node:fs');

const fault = `${process.env.HOME}/fault`;
const { existsSync, readFileSync, writeFileSync } = fs;
const reads = ['lstatSync', 'statSync', 'openSync', 'readdirSync', 'readlinkSync', 'accessSync'];
const writes = ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'symlinkSync', 'chmodSync', 'linkSync'];

for (const name of [...reads, ...writes]) {
  const call = fs[name];
  fs[name] = (...args) => {
    if (/\/project |\/dry-runs\/|^\/proc\/self\/fd\//.test(args[0]) && existsSync(fault)) {
      const left = Number(readFileSync(fault, 'utf8'));
      if (left >= 0) writeFileSync(fault, `${left - 1}`);
      if (left === 0) throw Object.assign(new Error(`EIO: i/o error, ${name}`), { code: 'EIO', syscall: name });
    }
    return call(...args);
  };
}
require('node:module').syncBuiltinESMExports();
