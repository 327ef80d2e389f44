import type { HermesCall, HermesGuard, HermesProfile, Ruling } from '../../core/hermes.ts';
import { builtPath } from '../../core/install.ts';
import type { Masking } from '../../core/secrets.ts';
import { shellQuoted } from '../../core/shell-quoted.ts';
import { Refusal } from '../../protocol/errors.ts';
import { parseExact, stringifyExact } from '../../protocol/exact-numbers.ts';
import { limits } from '../../protocol/limits.ts';
import { referencedNames, variablesOf } from '../../protocol/secrets.ts';
import type { Commands } from '../commands.ts';
import type { Keeper, Secret } from '../keeper.ts';
import { inTurn } from '../masking/masker.ts';
import { ownMasking } from './own-masking.ts';
import { variablesIn, withExpansions } from './shell.ts';

export interface GuardParts {
  keeper: Keeper;
  commands: Commands;
  dataDir: string;
  profile(): HermesProfile;
}

/** The names that a command holds, its ticket, and whether it tries to change the shell. */
type Note = { names?: string[]; ticket?: string; changesShell?: boolean };

const shellChange = /(^|[;&|\n])\s*(cd|pushd|export|source|\.)\s/;
const SUBSHELL_HINT =
  'A command that names a secret runs in a subshell. Its cd, export and source do not last: the next command starts where this one did.';

const variableNames = (secrets: Secret[]): string[] => variablesOf(secrets).map(([name]) => name);

/** Gives a command the secrets that it names, and masks every tool's result. */
export function commandGuard({ keeper, commands, dataDir, profile }: GuardParts): HermesGuard {
  const hermesMasking = ownMasking(() => profile().credentials());
  /** The names that each background command holds, by Hermes's id for it. Its output comes in later calls. */
  const inBackground = new Map<string, string[]>();
  /** One that is only masked lives in Hermes's own `.env`, and its `$NAME` is Hermes's business. */
  const lendable = (): Secret[] => keeper.all().filter(({ maskOnly }) => !maskOnly);
  const providing = (variable: string, among: Secret[]): Secret | undefined =>
    among.find(({ name }) => name === variable) ?? among.find((secret) => variableNames([secret]).includes(variable));

  function secretsIn(command: string): Secret[] {
    const aliased = referencedNames(command).map((name) => providing(name, keeper.all()) ?? keeper.get(name));
    return [...new Set([...aliased, ...variablesIn(command).flatMap((name) => providing(name, lendable()) ?? [])])];
  }

  async function refuseIfUnfit(names: string[], { place, signal, runner }: HermesCall): Promise<void> {
    if (runner === 'dry-run') throw new Refusal('forbidden', 'No secret is lent inside a dry run.');
    if (place.backend !== 'local') {
      throw new Refusal(
        'forbidden',
        `A secret cannot be lent to a command on the ${place.backend} backend. Use secret_fetch, or the owner can pass it ` +
          `through with "/secret --env", which shows it to every command.`,
      );
    }
    const [own] = await profile().processes.run<string[]>('own-credentials', names, { signal, process: place.process });
    if (own) {
      throw new Refusal(
        'forbidden',
        `${own} is one of Hermes's own credentials, which no command gets. The owner can save it under another name.`,
      );
    }
  }

  async function lend(call: HermesCall): Promise<Ruling | undefined> {
    const { command, background, pty, notify_on_complete, watch_patterns } = call.args;
    if (typeof command !== 'string') return undefined;
    const secrets = secretsIn(command);
    if (secrets.length === 0) return undefined;
    const names = secrets.map(({ name }) => name);
    const variables = variableNames(secrets);
    await refuseIfUnfit(names, call);
    const expanded = withExpansions(command, variables);
    const ticket = await commands.issueTicket(names, command, call);
    const helper = [process.execPath, builtPath('children', 'secret.js')].map(shellQuoted).join(' ');
    const reads = variables.map((name) => `IFS= read -r -d '' ${name}`).join(' && ');
    const redeem = `{ ${reads}; } < <(${helper} redeem ${shellQuoted(dataDir)} ${ticket}) || exit 126; export ${variables.join(' ')}`;
    // Hermes tells the model about a background command's output in ways that are no tool's result.
    const masksItself = background && (!pty || notify_on_complete || watch_patterns);
    const body = masksItself
      ? `set -o pipefail; ( set +o pipefail\n${expanded}\n) 2>&1 | ${helper} mask ${names.join(' ')}`
      : expanded;
    const changesShell = !background && shellChange.test(command);
    // In a subshell, whose variables never reach Hermes's snapshot.
    return { args: { ...call.args, command: `( ${redeem}\n${body}\n)` }, note: { names, ticket, changesShell } };
  }

  function heldInBackground({ tool, args }: HermesCall, result: string): string[] {
    if (tool !== 'process') return [];
    return [...inBackground].flatMap(([id, names]) => (args.session_id === id || result.includes(id) ? names : []));
  }

  return {
    name: 'secrets',
    calls: () => ({
      tools: ['terminal', 'execute_code'],
      mentioning: [
        '{{secret:',
        '{{ secret:',
        ...lendable().flatMap(({ name }) => [`$${name}`, `\${${name}`, `\${#${name}`]),
      ],
      seconds: limits.agentWaitSeconds + 10,
    }),
    before(call) {
      if (call.tool === 'terminal') return lend(call);
      const code = String(call.args.code);
      // A script may call the terminal, and that call comes through here.
      if (referencedNames(code).length === 0 || /\bterminal\(/.test(code)) return undefined;
      throw new Refusal(
        'invalid_request',
        'Only a terminal command gets a secret. Run the script from there, naming $NAME.',
      );
    },
    results: () => (keeper.all().length > 0 ? { tools: ['*'] } : undefined),
    after(call, result, note) {
      const { names = [], ticket, changesShell } = (note ?? {}) as Note;
      // A command that Hermes refused must not leave a ticket behind.
      if (ticket && !call.args.background) commands.withdraw(ticket);
      const started = ticket && call.args.background && /"session_id": ?"([^"]+)"/.exec(result)?.[1];
      if (started) inBackground.set(started, names);
      const held = [...new Set([...names, ...heldInBackground(call, result)])].flatMap(
        (name) => keeper.find(name) ?? [],
      );
      const masked = maskedResult(result, inTurn(keeper.maskerHolding(held), hermesMasking()));
      return changesShell ? masked.replace(/^\{(?="output")/, `{"subshell":${JSON.stringify(SUBSHELL_HINT)},`) : masked;
    },
  };
}

/** Most results are JSON, which must stay JSON. */
function maskedResult(result: string, masking: Masking): string {
  let data: unknown;
  try {
    data = parseExact(result);
  } catch {
    return masking.mask(result);
  }
  const masked = masking.maskDeep(data);
  return masked === data ? result : stringifyExact(masked);
}
