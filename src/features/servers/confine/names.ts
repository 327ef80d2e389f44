import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { SyntaxNode } from 'unbash';
import { looksLocal } from '../../../platform/contract/hosts.ts';
import { isFolder, realPath, statOf } from '../../../platform/sandbox/paths.ts';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import type { CommandLaunch } from '../launch.ts';

/** A value in a launch or a rule, with the flag or variable that it is given for. */
export interface Word {
  text: string;
  label: string;
  /** A bare word, such as `test`, then counts as a path if there is one of that name. */
  mayBeBare: boolean;
}

const placeLabel = /(dir|directory|folder|path|file|root|home|db|database|repo|repository|workspace|vault)s?$/i;
const hostLabel = /(host|hostname|hosts|server|servers|addr|address|endpoint|broker|brokers)$/i;
const urlHost = /\b([a-z][a-z\d+.-]*):\/\/(?:[^\s/"']*@)?((?:\[[\da-f:]+\]|[\w.-]+)(?::\d+)?)/gi;
const usualPorts: [RegExp, number[]][] = [
  [/postgres|(^|[^a-z])pg/i, [5432]],
  [/mysql|maria/i, [3306]],
  [/redis|valkey/i, [6379]],
  [/mongo/i, [27_017]],
  [/mssql|sqlserver/i, [1433]],
  [/bolt|neo4j/i, [7687]],
  [/amqp|rabbit/i, [5672, 5671]],
  [/mqtt/i, [1883, 8883]],
  [/smtp/i, [25, 465, 587]],
  [/imap/i, [143, 993]],
  [/ollama/i, [11_434]],
  [/ssh|sftp/i, [22]],
];

/** The launch with the words of its script in the script's place, if it is `sh -c`. It is for reading, not running. */
export async function withScriptSplit<Launch extends CommandLaunch>(launch: Launch): Promise<Launch> {
  const at = launch.args.findIndex((_arg, index) => /^-\w*c$/.test(launch.args[index - 1] ?? ''));
  if (at < 0 || !/(^|\/)(ba|z|da)?sh$/.test(launch.command)) return launch;
  const { forEachChild, parse } = await import('unbash');
  const words: string[] = [];
  function visit(node: SyntaxNode, lead = ''): void {
    if (node.type === 'Word') words.push(lead + node.value);
    forEachChild(node, (child) => visit(child, node.type === 'Assignment' ? `${node.name}=` : ''));
  }
  // A fault in the script can only hide words, and the server is lent less for that.
  visit(parse(launch.args[at] as string));
  return { ...launch, args: launch.args.toSpliced(at, 1, ...words) };
}

export function commandWords({ command, args }: CommandLaunch): string[] {
  return [command, ...args];
}

/** Each argument and variable of a launch, any of which may name a path or a host. */
export function wordsOf(launch: CommandLaunch): Word[] {
  const inArguments = commandWords(launch).map((word, index, all): Word => {
    const [, name, value] = /^(?!(?:host|server)=.*=)([\w.-]+)=(.*)$/is.exec(word) ?? [];
    if (name) return { text: value as string, label: name, mayBeBare: placeLabel.test(name) };
    const before = all[index - 1] ?? '';
    const label = /^(--?[\w-]+|cd)$/.test(before) ? before : '';
    return { text: word, label, mayBeBare: index > 0 };
  });
  const inVariables = Object.entries(launch.env)
    .filter(([name]) => name !== 'PATH' && name !== 'SHELL')
    .map(([label, text]) => ({ text, label, mayBeBare: placeLabel.test(label) }));
  return [...inArguments, ...inVariables];
}

/** The paths that a word names, as it spells them: those that exist, and new ones in a folder that does. */
export function pathsIn({ text, label, mayBeBare }: Word, cwd: string): string[] {
  function pathOf(given: string): string[] {
    // SQLAlchemy writes a relative path after three slashes, and an absolute one after four.
    const local = given.replace(/^sqlite[\w+]*:\/\/\/([^?]*).*$|^(?:file|sqlite):(?:\/\/)?([^?]*).*$/, '$1$2');
    const typed = local.replace(/^(~|\$HOME|\$\{HOME\})(?=$|\/)/, () => homedir());
    if (!typed || typed.startsWith('-') || /:\/\/|[\0\n]/.test(typed)) return [];
    const path = resolve(cwd, typed);
    const hasExtension = /\.[a-z]\w{0,7}$/i.test(typed);
    const isSpelledOut = /^\.{0,2}(\/|$)/.test(typed);
    if (statOf(path)) return mayBeBare || isSpelledOut || hasExtension || typed.includes('/') ? [path] : [];
    const isNew = placeLabel.test(label) ? isSpelledOut || hasExtension : isSpelledOut && hasExtension;
    return isNew && dirname(path) !== '/' && isFolder(dirname(path)) ? [path] : [];
  }
  const parts = /^\s*[[{]/.test(text) ? (text.match(/(?<=")[~./][^"]*(?=")/g) ?? []) : text.split(/[,;:]\s*/);
  const inParts = parts.length > 1 || parts[0] !== text ? parts.flatMap(pathOf).filter(statOf) : [];
  const whole = pathOf(text);
  const found = whole.some(statOf) || inParts.length === 0 ? whole : inParts;
  return found.filter((path) => !/^\/(dev|proc|sys)(\/|$)/.test(realPath(path)));
}

/** The hosts that the words name, each as `name:port`, or as `name` for ports 80 and 443. */
export function hostsIn(words: Word[]): string[] {
  const namedPorts = words.filter(({ label, text }) => /port$|^-P$/i.test(label) && /^\d{1,5}$/.test(text));
  const stemOf = (label: string): string =>
    label.replace(/[_-]*(host(name)?|server|addr(ess)?|port)s?$/i, '').toLowerCase();

  function withPorts(host: string, hint: string, ports: string[]): string[] {
    if (!URL.canParse(`http://${host}`)) return [];
    const { hostname } = new URL(`http://${host}`);
    const given = /:(\d+)$/.exec(host)?.[1];
    const usual = usualPorts.find(([pattern]) => pattern.test(hint))?.[1] ?? [];
    const all = given ? [given] : ports.length > 0 ? ports : usual;
    // Programs spell this computer in several ways, and inside they all arrive as one.
    const name = looksLocal(hostname) && !/^127\.(?!0\.0\.1$)/.test(hostname) ? 'localhost' : hostname;
    const entries = all.map(Number).filter((port) => port > 0 && port < 65_536);
    return all.length > 0 ? entries.map((port) => `${name}:${port}`) : [name];
  }

  const found = words.flatMap(({ text, label }) => {
    const inUrls = Array.from(text.matchAll(urlHost)).filter(
      ([, scheme]) => !/^(file|sqlite|s3|gs)/.test(scheme as string),
    );
    if (inUrls.length > 0) return inUrls.flatMap(([, scheme, host]) => withPorts(host as string, scheme as string, []));
    // A connection string, as in "host=db.lan port=5433".
    const [inText, portInText] = [/\b(?:host|server)=([\w.-]+)/i.exec(text), /\bport=(\d+)/i.exec(text)];
    if (inText) return withPorts(inText[1] as string, `${label} postgres`, portInText?.slice(1) ?? []);
    if (holdsCredential(label) || /no_proxy/i.test(label)) return [];
    const shape = hostLabel.test(label)
      ? /^(\[[\da-f:]+\]|[\w.-]*[a-z.][\w.-]*)(:\d+)?$/i
      : /^(localhost|[\w-]+(\.[\w-]+)+):\d+$/;
    const ports = namedPorts.filter((port) => stemOf(port.label) === stemOf(label)).map((port) => port.text);
    return text.split(',').flatMap((part) => (shape.test(part.trim()) ? withPorts(part.trim(), label, ports) : []));
  });
  return [...new Set(found)];
}
