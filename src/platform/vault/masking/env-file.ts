import { parse } from 'dotenv';
import { holdsCredential } from '../credential-names.ts';
import { looksRandom, unguessableLength } from './specific.ts';

/** A secret value of a `.env` file. */
export interface EnvSecret {
  name: string;
  value: string;
  /** Set for a value that ordinary text has too, such as `postgres`. It is masked only where it follows this. */
  onlyAfter?: string;
  /** It is a word that even a command which holds the file prints for other reasons. */
  isEveryday?: boolean;
}

interface Entry {
  name: string;
  /** Shells, Compose and the dotenv libraries disagree about quotes, escapes and `#`, so a line has several. */
  readings: string[];
}

/** People keep an old or a production value in a comment. */
const assignment =
  /^[ \t]*(?:#+[ \t]*)?(?:(?:export|set)[ \t]+|\$env:)?([a-z_][\w.-]*)[ \t]*(?:=|:[ \t])[ \t]*(.*)$/gim;
const quoted = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|[“‘](.*)[”’])[;,]?(?:\s+#.*|#.*)?$/;
const noValue =
  /^(true|false|yes|no|on|off|null|none|nil|undefined|(en|dis)abled|required|optional|[01]|\$\{\w+\}|\$[A-Z_]+|\$\(.*\)|«.*»|)$/i;
const passwordName =
  /(pass(word|wd|phrase|code)?|pwd?|pin)(?![a-z])|(secret|auth|token|key|salt)(_(base|value|old|new|previous|dev|test|staging|prod(uction)?|live|local))?_?\d*$/i;
/** Such an ending makes the name a setting about a credential. */
const settingName =
  /(name|user|email|issuer|audience|driver|strategy|guard|broker|realm|region|version|site|template|policy|hasher|[_.](min|max|in|age|days|hours|minutes|seconds|rounds))$/i;
const filePath = /^(\.{0,2}|~)(\/[a-z_.-]+\d?)+(\.\w+)?$/;
/** Defaults, placeholders and everyday words. */
const common =
  /^(postgres(ql)?|mysql|mariadb|redis|mongo(db)?|rabbitmq|elastic|minio(admin)?|docker|password|secret|admin(istrator)?|change_?-?(me|it)|example|default|test(ing)?|development|production|staging|local(host)?|session|cookie|bearer|google|github|database|public|private|your[-_ ].*|<.*>|x+|\*+)$/i;
/** For a key that stands in a comment or on a line of its own. */
const UNNAMED = 'ENV';
const SHORTEST_WORD = 6;

function readingsOf(written: string): string[] {
  const [whole, ...kinds] = quoted.exec(written) ?? [];
  if (whole === undefined) {
    const bare = written.replace(/(^|\s+)#.*/, '') || (/^#\S+$/.test(written) ? written : '');
    const inShell = bare.replace(/\\(.)|'([^']*)'|"([^"]*)"/g, (_all, ...parts) => parts.slice(0, 3).join(''));
    // An open quote begins a value of several lines.
    return /^(["'`])(?!.*\1)/.test(bare) ? [bare.slice(1)] : [bare, inShell];
  }
  const inner = kinds.join('');
  const unescaped = inner.replace(/\\([\\"$`n])/g, (_all, mark) => (mark === 'n' ? '\n' : mark));
  return kinds[0] === undefined ? [inner] : [inner, unescaped];
}

function entriesOf(file: string): Entry[] {
  const text = file.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const written = Array.from(text.matchAll(assignment), ([line, name = '', rest = '']) => ({
    name,
    // A comment such as `# Password: ask Ann` is prose.
    readings: /^\s*#[^=]*:\s/.test(line) ? [] : readingsOf(rest.trim()),
  }));
  // The library reads values of several lines, but keeps only a name's last value, and only up to a `#`.
  const loaded = Object.entries(parse(text))
    .filter(([, value]) => value.includes('\n') || value.length >= 8)
    .map(([name, value]) => ({ name, readings: [value] }));
  return [...written, ...loaded];
}

/** Whether a stored value is a `.env` file, and not a password or base64 with `=` in it. */
export function isEnvFile(value: string): boolean {
  const settings = value.match(/^\s*(export\s+)?[a-z_][\w.-]{0,60}[ \t]*=(?!=)/gim) ?? [];
  const isPadding = /^[\w+/\s-]+=\s*(-----.*\s*)?$/.test(value) || value.trimStart().startsWith('-----');
  return !isPadding && (settings.length > 1 || /^\s*(export\s+)?[A-Z]+(_[A-Z\d]+)+=\S/m.test(value));
}

function isSecret(name: string, value: string): boolean {
  if (value.includes('PRIVATE KEY-----')) return true;
  if (noValue.test(value) || settingName.test(name) || filePath.test(value)) return false;
  if (!holdsCredential(name) && !/(?<![a-z])salt$/i.test(name)) return false;
  return passwordName.test(name) || unguessableLength(value) >= 5;
}

/** The passwords in an address or a connection string, each with what stands before it. */
function passwordsIn(value: string): [lead: string, password: string][] {
  const inAddress = Array.from(value.matchAll(/(\/\/[^\s:/@]*):([^\s/]+)@/g));
  const named = Array.from(value.matchAll(/\b(\w+)"?(?: *= *|": ?)["']?([^\s;&"']+)/g));
  return [...inAddress, ...named.filter(([, name = '', part = '']) => isSecret(name, part))]
    .flatMap(([, lead = '', part = '']) => [part, percentDecoded(part)].map((each): [string, string] => [lead, each]))
    .filter(([, password]) => !noValue.test(password));
}

function percentDecoded(text: string): string {
  return new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? text;
}

/** Words that are keys by their look, under any name. A host, a model's name or a path is not one. */
function keysIn(text: string): string[] {
  const plain = text.replace(/\/\/[\w.-]+(?![^/\s]*@)(\/[a-z]+(?=\/))*\/?|\\[nr]/g, ' ');
  const words = [...(plain.match(/[\w+/-]{12,}/g) ?? []), ...(/^\S{12,}$/.test(plain) ? [plain] : [])];
  return words.filter((word) => looksRandom(word) && unguessableLength(word) >= Math.max(8, word.length / 2));
}

/**
 * The values that are secret by their name, their place in an address or their look.
 * `openText` is what the reader knows anyway, such as the project's name.
 */
export function envSecretsIn(file: string, openText = ''): EnvSecret[] {
  const found: (EnvSecret & { lead: string })[] = [];
  const open = [openText];
  for (const { name, readings } of entriesOf(file)) {
    for (const value of new Set(readings)) {
      const passwords = passwordsIn(value);
      if (isSecret(name, value)) found.push({ name, value, lead: name });
      else {
        found.push(...keysIn(value).map((key) => ({ name, value: key, lead: name })));
        open.push(
          passwords.reduce(
            (rest, [lead, password]) => rest.replace(`${lead}:${password}`, lead).replace(`${lead}=${password}`, lead),
            value,
          ),
        );
      }
      found.push(...passwords.map(([lead, password]) => ({ name, value: password, lead })));
    }
  }
  for (const line of file.split(/[\r\n]+/).filter((each) => !/=\s*[^\s=]/.test(each))) {
    found.push(...keysIn(line).map((value) => ({ name: UNNAMED, value, lead: '' })));
  }
  const openWords = new Set(open.flatMap((text) => text.toLowerCase().split(/[^\w-]+/)));
  return found.map(({ lead, ...secret }) => {
    const { value } = secret;
    const isEveryday = common.test(value) || (openWords.has(value.toLowerCase()) && /^[a-z_-]+$/i.test(value));
    const isShort = value.length < SHORTEST_WORD && unguessableLength(value) < 4;
    return isEveryday || isShort ? { ...secret, onlyAfter: lead, isEveryday } : secret;
  });
}
