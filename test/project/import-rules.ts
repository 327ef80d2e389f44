import { posix } from 'node:path';
import { parseSync } from 'vite';

/** What a module imports, types included. A file of the project is given by its path from the root. */
export function importsOf(file, source) {
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  return [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => source.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ].map((name) => (name.startsWith('.') ? posix.join(posix.dirname(file), name.replace(/\?.*/, '')) : name));
}

export const isTest = (file) => /\.test\.ts$|(^|\/)test\//.test(file);
export const featureOf = (file) => /^src\/features\/([^/]+)\//.exec(file)?.[1];
const layerOf = (file) => (file.startsWith('src/') ? file.split('/')[1] : file.split('/')[0]);
const isOurs = (target) => /^(src|packs|examples|build|test|bench|scripts)\//.test(target);
const isContract = (file) => /\/(contract|locales)\//.test(file);
const isBrowserCode = (file) => /^src\/ui\/|\/(console|desktop|extension|sign|\w+-page)\/|\/plug-ins\.ts$/.test(file);
const isBuild = (file) => /^src\/features\/[^/]+\/build\.ts$/.test(file);
const isPublic = (target) => /^src\/features\/[^/]+\/(feature\.ts|api\.ts|contract\/|cli\/|console\/)/.test(target);

const mayImport = {
  programs: ['features', 'platform', 'ui'],
  features: ['platform', 'ui', 'packs'],
  platform: ['ui'],
  ui: ['platform'],
  packs: ['platform'],
  examples: ['packs', 'platform'],
};

/** Why `file` may not import `target`, if so. `needsOf` gives the features that one has declared. */
export function faultOf(file, target, needsOf) {
  const isForBrowsers = isBrowserCode(file) || (isContract(file) && !file.endsWith('routes.ts'));
  if (!isOurs(target)) return isForBrowsers && target.startsWith('node:') ? 'browsers have no Node' : undefined;
  const [from, to, mine, theirs] = [layerOf(file), layerOf(target), featureOf(file), featureOf(target)];
  if (isTest(target)) return 'source uses no test';
  if (isBuild(file) && to === 'build') return undefined;
  if (from !== to && !mayImport[from].includes(to)) return 'imports point one way';
  if (theirs && theirs !== mine) {
    if (!mine) return 'only the list names a feature';
    if (!needsOf(mine).includes(theirs)) return 'a feature declares what it needs';
    if (!isPublic(target)) return "that is not the feature's public interface";
  }
  if (mine && /^src\/platform\/(core|assemble|approvals\/inbox)\.ts$/.test(target))
    return 'a feature gets only abilities';
  if (isContract(target) || target === 'src/features/list.ts') return undefined;
  if (isForBrowsers && (isContract(file) || !isBrowserCode(target)))
    return 'browser code imports only ui and contracts';
  return !isForBrowsers && isBrowserCode(target) ? 'the service imports no browser code' : undefined;
}

/** One circle for each import that closes one, as the files along it. */
export function circlesIn(graph) {
  const [circles, done] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) circles.push(path.slice(path.indexOf(file)));
    else if (!done.has(file)) {
      for (const target of graph.get(file) ?? []) visit(target, [...path, file]);
      done.add(file);
    }
  }
  for (const file of graph.keys()) visit(file, []);
  return circles;
}
