import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';

/** Few names, so that operations keep meeting. */
const name = fc.constantFrom('a', 'b', 'c d', 'é');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `'./${names.join('/')}'`);
const word = fc.constantFrom('one', 'two', 'three', String.raw`nul\0byte`, '');
const withRoom = (target, script) => `mkdir -p "$(dirname ${target})" && ${script}`;

/** A line of shell. It may fail, and then fails alike in a dry run and in a plain copy. */
export const operation = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(path, word).map(([p, text]) => withRoom(p, `{ seq 9; printf '${text}'; } > ${p}`)) },
  fc.tuple(path, word).map(([p, text]) => String.raw`printf '${text}\n' >> ${p}`),
  path.map((p) => `sed -i 1s/^/x/ ${p}`),
  path.map((p) => `touch ${p}`),
  path.map((p) => `mkdir -p ${p}`),
  path.map((p) => `rm -rf ${p}`),
  path.map((p) => `rm -rf ${p} && mkdir ${p}`),
  path.map((p) => `rm -rf ${p} && echo file > ${p}`),
  fc
    .tuple(path, path)
    .map(
      ([from, to]) =>
        `[ ! -e ${to} ] && [ ! -L ${to} ] && [ -d "$(dirname ${to})" ] && case "$(realpath -m ${to})" in "$(realpath -m ${from})"/*) ;; *) mv -T ${from} ${to};; esac`,
    ),
  fc.tuple(path, fc.constantFrom('700', '755', '750')).map(([p, mode]) => `chmod ${mode} ${p}`),
  fc.tuple(path, name).map(([p, target]) => `rm -rf ${p} && ln -s '${target}' ${p}`),
);

export const script = (maxLength, minLength = 1) =>
  fc
    .array(operation, { minLength, maxLength, size: 'max' })
    .map((lines) => `${lines.map((line) => `(${line}) 2>/dev/null || :`).join('\n')}`);

/** Each path's kind, mode and content. */
export function snapshot(root, folder = '', found = {}) {
  for (const name of readdirSync(join(root, folder))) {
    const path = join(folder, name);
    const stats = lstatSync(join(root, path));
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) found[path] = `link ${readlinkSync(join(root, path))}`;
    else if (stats.isFile()) found[path] = `file ${mode} ${readFileSync(join(root, path), 'latin1')}`;
    else found[path] = `folder ${mode}`;
    if (stats.isDirectory()) snapshot(root, path, found);
  }
  return found;
}
