import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import { codeOf, isMissing } from '../../../platform/system/exists.ts';
import { ancestorsOf } from './paths.ts';

const generatedFolders = new Set(
  'node_modules __pycache__ .venv venv .tox .mypy_cache .pytest_cache .ruff_cache dist build .next target .turbo .cache coverage'.split(
    ' ',
  ),
);

const cacheFolder =
  /(^|\/)(__pycache__|\.(mypy|pytest|ruff)_cache|\.turbo|\.next\/cache|node_modules\/\.(cache|vite))\//;

/** Whether tools rewrite this file whenever they run, so that it never holds anyone's work. */
export function isInCache(path: string): boolean {
  return cacheFolder.test(path);
}

export interface Fold {
  under: string;
  isGenerated: boolean;
}

/** A settings file of the real folder's, so that a dry run cannot alter how it is reviewed. Empty if there is none. */
export function readSettingsFile(root: string, name: string): string {
  try {
    return new TextDecoder().decode(readFileSync(join(root, name)));
  } catch (error) {
    // Without its patterns nothing is folded, and without its command no test runs.
    if (isMissing(error) || ['EACCES', 'EISDIR', 'ELOOP'].includes(codeOf(error))) return '';
    throw error;
  }
}

/** Says which generated or ignored path a change lies under. */
export function foldingIn(root: string, more: string[]): (path: string, isFolder: boolean) => Fold | undefined {
  const matcher = ignore({ allowRelativePaths: true })
    .add([...generatedFolders].map((name) => `${name}/`))
    .add(readSettingsFile(root, '.gitignore'))
    .add(readSettingsFile(root, '.ghost-runignore'))
    .add(more);
  return (path, isFolder) => {
    const candidates = [...ancestorsOf(path).map((folder) => `${folder}/`), isFolder ? `${path}/` : path];
    const found = candidates.find((candidate) => matcher.ignores(candidate));
    if (!found) return undefined;
    const under = found.replace(/\/$/, '');
    return { under, isGenerated: found !== under && generatedFolders.has(under.slice(under.lastIndexOf('/') + 1)) };
  };
}
