import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, npm, root, run, say, succeeds } from './run.js';
import { whenChanged } from './stamp.js';

const SOURCES = [
  'src',
  'packs',
  'examples',
  'build',
  'scripts/build.js',
  'tsconfig.json',
  'package.json',
  'package-lock.json',
];

const COMPILER_REMEDY = {
  linux: 'On Debian or Ubuntu, run "sudo apt install build-essential python3".',
  darwin: 'Run "xcode-select --install".',
  win32: 'Install Python, and the Visual Studio Build Tools with "Desktop development with C++".',
};

/** Makes the checkout runnable. Each step is skipped when its result is up to date. */
export function prepareCheckout() {
  prepareSources();
  build();
}

/** All of that but the build, which the quick tests do without. */
export function prepareSources() {
  checkNode();
  installPackages();
  installSqlite();
}

function checkNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    fail(`Node.js ${oldest} or newer is needed, and this is ${process.versions.node}. See https://nodejs.org.`);
  }
}

/** Not `npm ci`, which would compile SQLite again after every change to the lockfile. */
export function installPackages() {
  if (packagesMatchLockfile()) return;
  refuseSharedPackages();
  say('Installing packages…');
  // The user's settings, or those of an npm that is installing this package, reach here through the environment.
  npm('install --no-save --include=dev --global=false --dry-run=false --ignore-scripts --no-audit --no-fund');
}

function packagesMatchLockfile() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(join(root, record))) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) =>
    // npm leaves out the optional packages of other platforms.
    path in installed ? installed[path].version === version : optional || path === '',
  );
}

/** Trying the addon catches one that is missing, half built, or built for another version of Node. */
function installSqlite() {
  const loads = () => succeeds(process.execPath, ['-e', "require('better-sqlite3')(':memory:')"]);
  if (loads()) return;
  refuseSharedPackages();
  say('Setting up SQLite. Where no prebuilt copy can be fetched it is compiled, which takes a minute or two…');
  const advice = `Compiling better-sqlite3 needs Python 3, make and a C++ compiler. ${COMPILER_REMEDY[process.platform] ?? COMPILER_REMEDY.linux}`;
  npm('rebuild better-sqlite3 --ignore-scripts=false', { advice });
  if (!loads()) fail(`better-sqlite3 does not load on Node.js ${process.versions.node}. ${advice}`);
}

function refuseSharedPackages() {
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail('node_modules is out of date, but it links to another folder. Run "npm install" where it belongs.');
  }
}

export function build() {
  // The stamp is inside dist, which a build empties first, so an unfinished build leaves none.
  whenChanged(join(root, 'dist/.sources'), SOURCES, () => {
    say('Building…');
    run(process.execPath, ['scripts/build.js']);
  });
}

function readJson(file) {
  return JSON.parse(readFileSync(join(root, file), 'utf8'));
}
