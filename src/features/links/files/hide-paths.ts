import { pathToFileURL } from 'node:url';
import { anyOf } from '../any-of.ts';

/**
 * Takes folders out of a text, so that a path within one reads as the guest gave it. Each is found as it is, and as
 * JSON or a URL would write it. A run's folder holds numbered ones for its inputs and outputs, which go too.
 */
export function pathHider(runFolder: string, sharedFolders: string[]): (text: string) => string {
  const separator = String.raw`(?:\\\\|[\\/])`;
  const ofRun = `(?:${spellingsOf([runFolder])})(?:${separator}(?:in|out)${separator}\\d+)?`;
  const shared = sharedFolders.filter((folder) => /[^\\/]$/.test(folder));
  const any = shared.length > 0 ? `${ofRun}|${spellingsOf(shared)}` : ofRun;
  // What comes before must end a word, or a short folder could match within base64 or a longer path.
  const pattern = new RegExp(String.raw`(?:(?<![\w+/.])|(?<=\\[nrt]))(?:${any})(?:(${separator})|(?![\w-]|\.\w))`, 'g');
  return (text) => text.replace(pattern, (_whole, continues) => (continues ? '' : '.'));
}

function spellingsOf(folders: string[]): string {
  const spellings = folders.flatMap((folder) => [
    folder,
    folder.replaceAll('\\', '/'),
    JSON.stringify(folder).slice(1, -1),
    `file://${folder}`,
    pathToFileURL(folder).href,
  ]);
  return anyOf(spellings);
}
