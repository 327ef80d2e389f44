import type { Guard, HermesCall, Ruling } from '../../../platform/calls/guard.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import { limits } from '../../../platform/contract/limits.ts';
import type { HermesProfile } from '../../../platform/hermes/types.ts';
import { builtPath } from '../../../platform/system/install.ts';
import { shellQuoted } from '../../../platform/system/shell-quoted.ts';
import { referencedNames } from '../../../platform/vault/contract/secrets.ts';
import { inTurn } from '../../../platform/vault/masked-text.ts';
import type { Commands } from '../commands.ts';
import { variablesOf } from '../contract/secrets.ts';
import type { Secret } from '../rules.ts';
import type { Secrets } from '../secrets.ts';
import { Holders } from './holders.ts';
import { ownMasking } from './own-masking.ts';
import { variablesReadBy, withVariables } from './script.ts';

export interface GuardParts {
  secrets: Secrets;
  commands: Commands;
  dataDir: string;
  profile: HermesProfile;
}

/** The names that a command holds, its ticket, and whether it tries to change the shell. */
type Note = { names?: string[]; ticket?: string; changesShell?: boolean };

const shellChange = /(^|[;&|\n])\s*(cd|pushd|export|source|\.)\s/;
const SUBSHELL_HINT =
  'A command that names a secret runs in a subshell. Its cd, export and source do not last: the next command starts where this one did.';

/** A later Hermes runs a conversation's scripts in one process, whose variables last. */
const pythonOf = ({ place }: HermesCall): string => `python ${place.process} ${place.chat || place.task}`;

/** Each `$NAME` and `${NAME…}`, quoted or not, since an inner shell may expand it. */
function variablesIn(command: string): string[] {
  return [...new Set(Array.from(command.matchAll(/\$\{?#?([A-Za-z_]\w*)/g), ([, name = '']) => name))];
}

const variableNames = (named: Secret[]): string[] => variablesOf(named).map(([name]) => name);

/** Gives a command or a script the secrets that it names, and masks what it holds and Hermes's own credentials. */
export function commandGuard({ secrets, commands, dataDir, profile }: GuardParts): Guard {
  const hermesMasking = ownMasking(() => profile.credentials());
  const holders = new Holders();
  const helper = [process.execPath, builtPath('children', 'secret.js')];
  const isOn = (): boolean => secrets.all().length > 0;
  /** One that is only masked lives in Hermes's own `.env`, and its `$NAME` is Hermes's business. */
  const lendable = (): Secret[] => secrets.all().filter(({ maskOnly }) => !maskOnly);
  const providing = (variable: string, among: Secret[]): Secret | undefined =>
    among.find(({ name }) => name === variable) ?? among.find((secret) => variableNames([secret]).includes(variable));

  function secretsIn(text: string, variables: string[]): Secret[] {
    const aliased = referencedNames(text).map((name) => providing(name, secrets.all()) ?? secrets.get(name));
    return [...new Set([...aliased, ...variables.flatMap((name) => providing(name, lendable()) ?? [])])];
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
    const isOwn = (name: string) => profile.processes.read('isCredential', name, { signal, process: place.process });
    const own = names[(await Promise.all(names.map(isOwn))).indexOf(true)];
    if (own) {
      throw new Refusal(
        'forbidden',
        `${own} is one of Hermes's own credentials, which no command gets. The owner can save it under another name.`,
      );
    }
  }

  async function lendToCommand(call: HermesCall): Promise<Ruling | undefined> {
    const { command, background, pty, notify_on_complete, watch_patterns } = call.args;
    if (typeof command !== 'string') return undefined;
    const named = secretsIn(command, variablesIn(command));
    if (named.length === 0) return undefined;
    const names = named.map(({ name }) => name);
    const variables = variableNames(named);
    await refuseIfUnfit(names, call);
    // The parser is large, and most commands name no secret.
    const { withExpansions } = await import('./shell.ts');
    const expanded = withExpansions(command, variables);
    const ticket = await commands.issueTicket(names, command, call);
    holders.add(ticket, names);
    const program = helper.map(shellQuoted).join(' ');
    const reads = variables.map((name) => `IFS= read -r -d '' ${name}`).join(' && ');
    const redeem = `{ ${reads}; } < <(${program} redeem ${shellQuoted(dataDir)} ${ticket}) || exit 126; export ${variables.join(' ')}`;
    // Hermes keeps a background command's output for long, and shows it to people too.
    const masksItself = background && (!pty || notify_on_complete || watch_patterns);
    const body = masksItself
      ? `set -o pipefail; ( set +o pipefail\n${expanded}\n) 2>&1 | ${program} mask ${names.join(' ')}`
      : expanded;
    const changesShell = !background && shellChange.test(command);
    // In a subshell, whose variables never reach Hermes's snapshot.
    return { args: { ...call.args, command: `( ${redeem}\n${body}\n)` }, note: { names, ticket, changesShell } };
  }

  async function lendToScript(call: HermesCall): Promise<Ruling | undefined> {
    const { code } = call.args;
    if (typeof code !== 'string') return undefined;
    const named = secretsIn(code, variablesReadBy(code));
    if (named.length === 0) return undefined;
    const names = named.map(({ name }) => name);
    await refuseIfUnfit(names, call);
    const ticket = await commands.issueTicket(names, code, call);
    holders.add(pythonOf(call), names);
    const lent = withVariables(code, variableNames(named), [...helper, 'redeem', dataDir, ticket]);
    return { args: { ...call.args, code: lent }, note: { names, ticket } };
  }

  return {
    id: 'secrets',
    name: 'secrets',
    onlyInHermes: true,
    topics: ['secrets'],
    calls: () => ({
      tools: ['terminal', 'execute_code'],
      mentioning: [
        '{{secret:',
        '{{ secret:',
        ...lendable().flatMap(({ name }) => [`$${name}`, `\${${name}`, `\${#${name}`, `"${name}`, `'${name}`]),
      ],
      seconds: limits.agentWaitSeconds + 10,
    }),
    before: (call) => (call.tool.name === 'terminal' ? lendToCommand(call) : lendToScript(call)),
    refused: (_refusal, note) => commands.withdraw(String((note as Note).ticket)),
    results: () => (isOn() ? { tools: ['*'] } : undefined),
    after(call, result, note) {
      const { names = [], ticket, changesShell } = (note ?? {}) as Note;
      // Hermes may move any command to the background, so only the result tells.
      const started = ticket && call.tool.name === 'terminal' && /"session_id": ?"(proc_\w+)"/.exec(result)?.[1];
      if (started) holders.add(started, names);
      // A command that Hermes refused must not leave a ticket behind.
      else if (ticket) commands.withdraw(ticket);
      if (!changesShell) return undefined;
      return result.replace(/^\{(?="output")/, `{"subshell":${JSON.stringify(SUBSHELL_HINT)},`);
    },
    masksTexts: isOn,
    maskingFor({ call, note, command = '' }) {
      const { names = [] } = (note ?? {}) as Note;
      const earlier = call && (call.tool.name === 'execute_code' ? pythonOf(call) : String(call.args.session_id));
      const holding = [...names, ...holders.of(earlier ?? ''), ...holders.namedIn(command)];
      return (text) => {
        const held = [...new Set([...holding, ...holders.namedIn(text)])].flatMap((name) => secrets.find(name) ?? []);
        return inTurn(secrets.maskerHolding(held), hermesMasking());
      };
    },
  };
}
