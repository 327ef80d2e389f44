import { execFile, spawn } from 'node:child_process';
import { chownSync, cpSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { atFileEnd, root as checkout, offlineEnv, startService, tempFolder } from './service.ts';

export const isRoot = process.getuid() === 0;
const NOBODY = 65534;
/** A second group of the user's, which an overlay cannot handle. */
export const otherGroup = isRoot ? 100 : process.getgroups().find((group) => group !== process.getgid());

/** Root passes checks that an owner does not, so when the suite runs as root, all of this runs as nobody. */
const asUser = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, `--groups=${otherGroup}`] : [];

/** The checkout may be closed to that user, so the built program is installed beside the test's home. */
function install(folder) {
  const parts = [
    'dist',
    'package.json',
    ...['better-sqlite3', 'bindings', 'file-uri-to-path', 'koffi', '@koromix'].map((name) => `node_modules/${name}`),
  ];
  const filter = (path) => !/better-sqlite3\/(deps|src|build\/Release\/(obj|.*\.a$))/.test(path);
  for (const part of parts.filter((each) => existsSync(join(checkout, each)))) {
    cpSync(join(checkout, part), join(folder, part), { recursive: true, dereference: true, filter });
  }
  return join(folder, 'dist/cli.js');
}

/** A home folder and a service of an unprivileged user's. `before` runs first in that home, and `under` wraps the service. */
export async function openStage({ env: moreEnv = () => ({}), before = '', under = () => [], parent = undefined } = {}) {
  const folder = realpathSync(tempFolder(parent));
  const [home, cliPath] = [join(folder, 'home'), install(join(folder, 'program'))];
  mkdirSync(home);
  if (isRoot) for (const path of [folder, home]) chownSync(path, NOBODY, NOBODY);
  const dataDir = join(home, 'data');
  const identity = { GIT_AUTHOR_NAME: 'T', GIT_COMMITTER_NAME: 'T', EMAIL: 't@example.com' };
  const PATH = `${home}/bin:${join(process.execPath, '..')}:/usr/bin:/bin`;
  const env = {
    HOME: home,
    PATH,
    XDG_DATA_HOME: '',
    HERMES_HOME: '',
    LC_ALL: 'C',
    SHARELET_DATA_DIR: dataDir,
    ...identity,
  };

  function exec(words, { cwd = home, env: more = {}, input = '' } = {}) {
    const [program, ...args] = [...asUser, ...words];
    const running = promisify(execFile)(program, args, { cwd, env: offlineEnv({ ...env, ...more }), maxBuffer: 1e8 });
    running.child.stdin.on('error', () => {}).end(input);
    return running.then(
      (result) => ({ ...result, code: 0 }),
      ({ stdout, stderr, code }) => ({ stdout, stderr, code }),
    );
  }
  /** What the owner does, outside any dry run. */
  async function shell(script, cwd = home) {
    const { code, stdout, stderr } = await exec(['sh', '-ec', script], { cwd });
    if (code !== 0) throw new Error(`${script}\n${stderr}`);
    return stdout;
  }
  await shell(before);
  atFileEnd(() => exec(['chmod', '-R', 'u+rwX', home]));

  const ownCopy = ['sh', '-c', 'node=$1; shift 2; exec "$node" "$0" "$@"', cliPath];
  const start = () =>
    startService({ dataDir, env: { ...env, ...moreEnv(home) }, under: [...asUser, ...under(home), ...ownCopy] });
  let projects = 0;
  const stage = {
    home,
    cliPath,
    exec,
    shell,
    /** Like `exec`, for a program that the test talks to. */
    spawn(words, { cwd = home, env: more = {} } = {}) {
      const [program, ...args] = [...asUser, ...words];
      return spawn(program, args, { cwd, env: offlineEnv({ ...env, ...more }) });
    },
    service: await start(),
    async restart(signal) {
      await stage.service.stop(signal);
      stage.service = await start();
    },
    /** A new folder, filled by `script`. */
    async folder(script = '') {
      const root = join(home, `project ${++projects}`);
      await shell(`mkdir '${root}'; cd '${root}'; ${script}`);
      return root;
    },
    /** Puts a program first on the service's PATH. */
    program(name, script) {
      mkdirSync(join(home, 'bin'), { recursive: true });
      writeFileSync(join(home, 'bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
  };
  return stage;
}
