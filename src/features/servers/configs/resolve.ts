import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { holdsCredential } from '../../../platform/vault/credential-names.ts';
import type { MissingValue } from '../contract/servers.ts';
import { isCredentialInFormat1 } from '../identity.ts';
import type { Launch } from '../launch.ts';
import type { Config, ConfigEntry } from './config.ts';
import { type Settings, settingsOf } from './entries.ts';
import { formatOf, readText } from './parse.ts';
import { type Reference, replaceReferences } from './references.ts';

/** A config entry with its references worked out. */
export interface Resolved extends Pick<Settings, 'startSeconds' | 'offers'> {
  /** Usable only if nothing is missing. */
  launch: Launch;
  /** The launch with a label in the place of each reference. */
  template: Launch;
  /** What other files put into the launch, credentials apart. Whoever can edit those steers the program too. */
  fromFiles: Record<string, string>;
  credentials: string[];
  missing: MissingValue[];
}

/** `slot` is the variable or header whose value is being filled, and `args` or the like elsewhere. */
type Fill = (reference: Reference, slot: string) => string;

/** `given` holds the values that the owner has supplied, by name. */
export function resolveEntry(config: Config, entry: ConfigEntry, given: Map<string, string>): Resolved {
  const settings = settingsOf(entry.written);
  const workspace = entry.project ?? config.workspace;
  const folder = workspace ?? homedir();
  const dotenvFile = join(dirname(config.file), '.env');
  // Hermes looks in its profile's .env before the environment.
  const dotenv = formatOf(config.file) === 'YAML' && existsSync(dotenvFile) ? parseDotenv(readText(dotenvFile)) : {};
  const fromFiles: Record<string, string> = {};
  const credentials: string[] = [];
  const missing = new Map<string, MissingValue>();

  function inFile({ kind, name }: Reference): string | undefined {
    if (kind === 'file') return readText(pathFrom(dirname(config.file), name)).trim();
    return kind === 'variable' && Object.hasOwn(dotenv, name) ? dotenv[name] : undefined;
  }

  const value: Fill = (reference, slot) => {
    const { kind, name, fallback, text } = reference;
    if (kind === 'place') return placeOf(name, workspace) ?? given.get(name) ?? ask(reference);
    const filed = inFile(reference);
    if (filed !== undefined && ![slot, name].some(isCredentialInFormat1)) fromFiles[name] = filed;
    const found = filed ?? ((kind === 'variable' && process.env[name]) || given.get(name));
    const isHidden = kind === 'input' ? (config.inputs.get(name)?.password ?? true) : kind === 'file';
    if (found && (isHidden || [slot, name].some(holdsCredential))) credentials.push(found);
    // A bridge such as mcp-remote fills in its arguments from the environment that it is given.
    const isServersOwn = slot === 'args' && 'env' in settings.launch && Object.hasOwn(settings.launch.env, name);
    return found || (fallback ?? found ?? (isServersOwn ? text : ask(reference)));
  };

  function ask({ kind, name, text }: Reference): string {
    missing.set(name, {
      kind: kind === 'variable' ? kind : 'input',
      name,
      description: config.inputs.get(name)?.description,
    });
    return text;
  }

  const label: Fill = ({ kind, name, fallback }, slot) => {
    const place = kind === 'place' && placeOf(name, workspace);
    const isShown = fallback !== undefined && ![slot, name].some(isCredentialInFormat1);
    if (fallback && !isShown && !isCredentialInFormat1(slot)) fromFiles[`default of ${name}`] = fallback;
    return place || `\${${kind === 'variable' ? '' : `${kind}:`}${name}${isShown ? `:-${fallback}` : ''}}`;
  };

  const envFile = settings.envFile && replaceReferences(settings.envFile, config.syntax, (found) => value(found, ''));
  const filedEnv = envFile && missing.size === 0 ? parseDotenv(readText(pathFrom(folder, envFile))) : {};

  function launchWith(fill: Fill): Launch {
    const { launch, variableHeaders, passedVariables } = settings;
    const filled = (text: string, slot: string): string =>
      replaceReferences(text, config.syntax, (reference) => fill(reference, slot));
    const allFilled = (record: Record<string, string | undefined>): Record<string, string> =>
      Object.fromEntries(
        Object.entries(record).flatMap(([name, text]) => (text === undefined ? [] : [[name, filled(text, name)]])),
      );
    const variable = (name: string, slot: string): string => fill({ kind: 'variable', name, text: name }, slot);
    if ('url' in launch) {
      const { clientId, clientSecret, scope } = launch.oauth ?? {};
      const headers = allFilled(launch.headers);
      for (const { header, variable: name, prefix } of variableHeaders)
        headers[header] = prefix + variable(name, header);
      return {
        ...launch,
        url: filled(launch.url, 'url'),
        headers,
        oauth: allFilled({ clientId, clientSecret, scope }),
      };
    }
    const passed = passedVariables.filter((name) => fill === label || process.env[name] || given.has(name));
    return {
      command: withHome(filled(launch.command, 'command')),
      args: launch.args.map((argument) => filled(argument, 'args')),
      cwd: pathFrom(folder, filled(launch.cwd ?? '.', 'cwd')),
      env: {
        ...Object.fromEntries(passed.map((name) => [name, variable(name, name)])),
        ...filedEnv,
        ...allFilled(launch.env),
      },
    };
  }

  const { startSeconds, offers } = settings;
  const [launch, template] = [launchWith(value), launchWith(label)];
  return { launch, template, fromFiles, credentials, missing: [...missing.values()], startSeconds, offers };
}

function placeOf(name: string, workspace: string | undefined): string | undefined {
  if (name === 'userHome') return homedir();
  if (!name.startsWith('workspace')) return sep;
  return workspace && (name === 'workspaceFolderBasename' ? basename(workspace) : workspace);
}

function withHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

function pathFrom(folder: string, path: string): string {
  return resolve(folder, withHome(path));
}
