import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { type Json, pointerKeys } from '../../../platform/contract/json.ts';
import { valuesOf } from '../../../platform/contract/schema/index.ts';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import { type Hiding, hideArguments, hideNamed, keyLikeWordsIn } from '../../../platform/vault/credential-text.ts';
import type { InputRules } from '../contract/inputs.ts';
import { ANY } from './members.ts';
import type { InputNode } from './tree.ts';
import type { FixedSecrets } from './types.ts';

const absolutePath = /^(\/|~[\\/]|[a-z]:[\\/]|\\\\|file:\/\/)/i;
/** Too short, or too like a currency or a ticker, to be told from a result's own words. */
const everyday = /^(.{0,3}|[A-Z]{4,5}|true|false|none|null)$/s;
/** How the keys of well-known services start. */
const knownKey = /^(sk|rk|gh[pousr]|github_pat|glpat|xox[a-z])[-_][\w-]{16,}$/;

/** Other fixed values, such as "EUR" or 5, belong in a result and are left out. */
export function fixedSecretsOf(tree: InputNode, rules: InputRules): FixedSecrets {
  const [credentials, paths] = [new Set<string>(), new Set<string>()];
  const embedded: Hiding = {
    isCredential: holdsCredential,
    hide(value) {
      credentials.add(value);
      return value;
    },
  };

  function visit(value: Json, name: string, node: InputNode | undefined): void {
    if (Array.isArray(value)) {
      hideArguments(value.map(String), embedded, (argument) => argument);
      for (const [index, item] of value.entries()) visit(item, name, childOf(node, String(index)));
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, member] of Object.entries(value)) visit(member, key, childOf(node, key));
    } else if (typeof value === 'string' || typeof value === 'number') {
      visitText(String(value).trim(), name, node);
    }
  }

  function visitText(text: string, name: string, node: InputNode | undefined): void {
    const kind = node?.textSensitivity;
    if (isCredential(text, name, node)) credentials.add(text.replace(/^(Bearer|Basic|Token) +/i, ''));
    if (isPath(text, kind === 'path')) for (const spelling of spellingsOf(text)) paths.add(spelling);
    const mayEmbed = kind === 'credential' || kind === 'command' || /^(\w[\w+:-]*:\/\/|\{)/.test(text);
    if (mayEmbed) hideArguments(text.split(/ (?=-)|(?<=(?:^| )--?[\w-]+) /), embedded, hideNamed);
  }

  for (const [pointer, { access }] of Object.entries(rules)) {
    if (access?.kind !== 'fixed') continue;
    const keys = pointerKeys(pointer);
    const name = keys.findLast((key) => !/^(\*|\d+)$/.test(key)) ?? '';
    visit(access.value, name, keys.reduce<InputNode | undefined>(childOf, tree));
  }
  return { credentials: [...credentials].filter((value) => !everyday.test(value)), paths: [...paths] };
}

function childOf(node: InputNode | undefined, key: string): InputNode | undefined {
  return node?.children.get(key) ?? node?.children.get(ANY);
}

function isCredential(text: string, name: string, node: InputNode | undefined): boolean {
  if (node?.textSensitivity === 'credential' || knownKey.test(text)) return true;
  // The schema lists its choices for anyone to read.
  if (!holdsCredential(name) || node?.variants.some(valuesOf)) return false;
  // Among a tool's inputs, a mere "key" is mostly that of a project, an issue or an object.
  return holdsCredential(name.replace(/(?<!(api|access|private)[-_ ]?)keys?$/i, '')) || keyLikeWordsIn(text).length > 0;
}

/** A bare word such as "docs" or "." says nothing about this computer. */
function isPath(text: string, isNamedAsPath: boolean): boolean {
  if (isNamedAsPath) return /[\\/].*[^\\/.]|\w\.\w+$/.test(text) && !/^https?:/.test(text);
  if (!absolutePath.test(text)) return false;
  // Under another name, "/v1/users" is no path here, and neither is "/help".
  const folder = dirname(onDisk(text));
  return folder !== dirname(folder) && existsSync(folder);
}

/** As it was given, and as a tool that resolves it would print it. */
function spellingsOf(path: string): string[] {
  const full = onDisk(path);
  const real = absolutePath.test(full) && existsSync(full) ? realpathSync(full) : full;
  const spellings = [path, full, real].flatMap((each) => [each, each.replaceAll('\\', '/')]);
  return spellings.map((each) => each.replace(/^\.\/|[\\/]+$/g, '')).filter((each) => /[\\/.]/.test(each));
}

function onDisk(path: string): string {
  return path.replace(/^file:\/\//, '').replace(/^~(?=[\\/])/, () => homedir());
}
