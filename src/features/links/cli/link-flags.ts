import type { Command } from 'commander';
import type { Context } from '../../../platform/cli/context.ts';
import { fullPath, parseJson, repeatable, splitAtEquals, wholeNumber } from '../../../platform/cli/values.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Json, Pointer } from '../../../platform/contract/json.ts';
import type { InputAccess, InputRule, InputRules } from '../contract/inputs.ts';
import type { LinkTerms } from '../contract/links.ts';
import type { LinkEdit } from '../contract/requests.ts';

interface RuleFlag {
  value?: string;
  help: string;
  rule(text: string): InputRule;
}

const access = (given: InputAccess): InputRule => ({ access: given });

const ruleFlags = {
  fix: {
    value: 'JSON',
    help: 'fix an input, unseen by guests',
    rule: (text) => access({ kind: 'fixed', value: parseJson(text) }),
  },
  open: { help: 'leave a sensitive input open on purpose', rule: () => access({ kind: 'open' }) },
  omit: { help: 'leave an optional input out', rule: () => access({ kind: 'omitted' }) },
  choices: {
    value: 'JSON',
    help: 'narrow an input to a list',
    rule: (text) => access({ kind: 'choices', values: parseList(text) }),
  },
  range: {
    value: 'MIN..MAX',
    help: 'narrow a number to a range',
    rule: (text) => access({ kind: 'range', ...parseRange(text) }),
  },
  folder: {
    value: 'FOLDER',
    help: 'keep a path inside a folder',
    rule: (text) => access({ kind: 'folder', path: fullPath(text) }),
  },
  hosts: {
    value: 'HOST,...',
    help: 'keep a URL to these hosts',
    rule: (text) => access({ kind: 'hosts', hosts: text.split(',').map((host) => host.trim()) }),
  },
  upload: { help: 'have the guest upload a file for a path', rule: () => access({ kind: 'upload' }) },
  download: {
    value: 'NAME',
    help: 'have the guest download what is written to a path',
    rule: (fileName) => access({ kind: 'download', fileName }),
  },
  label: { value: 'TEXT', help: 'relabel an input', rule: (label) => ({ label }) },
} satisfies Record<string, RuleFlag>;

export type LinkFlags = Partial<Record<keyof typeof ruleFlags, string[]>> & {
  title?: string;
  description?: string;
  runs?: number;
  rate?: number;
  parallel?: number;
  ask?: boolean;
  yes?: boolean;
  raiseCeiling?: boolean;
};

/** The flags that `share` and `edit` have in common. */
export function addLinkFlags(command: Command): Command {
  command
    .option('--title <text>', 'what guests see as the name')
    .option('--description <text>', 'what guests see below it')
    .option('--runs <count>', 'runs in all (a new link gets 20)', wholeNumber)
    .option('--rate <per-minute>', 'runs a minute; 0 means no limit (a new link gets 60)', wholeNumber)
    .option('--parallel <count>', 'runs at once (a new link gets 4)', wholeNumber)
    .option('--ask', "ask you before each run, showing you the guest's input")
    .option('--no-ask', 'run without asking (a new link does)');
  for (const [name, { value, help }] of Object.entries<RuleFlag>(ruleFlags)) {
    command.option(`--${name} <POINTER${value ? `=${value}` : ''}>`, help, repeatable);
  }
  return command
    .option('--yes', 'confirm sharing a tool that is not read-only')
    .option('--raise-ceiling', 'raise the lifetime ceiling if it leaves too few runs');
}

export function termsOf(flags: LinkFlags): Partial<LinkTerms> {
  const inputs: InputRules = {};
  const decided = new Set<Pointer>();
  for (const [name, flag] of Object.entries<RuleFlag>(ruleFlags)) {
    for (const given of flags[name as keyof typeof ruleFlags] ?? []) {
      const [pointer, text] = flag.value ? splitAtEquals(given, `--${name} POINTER=${flag.value}`) : [given, ''];
      if (pointer && !pointer.startsWith('/'))
        throw new Error(`A pointer starts with a slash: try --${name} /${given}`);
      const rule = flag.rule(text);
      if (rule.access && decided.has(pointer)) throw new Error(`${pointer} is given two rules. Keep one.`);
      if (rule.access) decided.add(pointer);
      inputs[pointer] = { ...inputs[pointer], ...rule };
    }
  }
  const { title, description, runs, rate, parallel, ask } = flags;
  return { title, description, runsLimit: runs, ratePerMinute: rate, parallel, askEachRun: ask, inputs };
}

type Consent = Pick<LinkEdit, 'confirm' | 'ceiling'>;

/** Sends a link's settings, and again with the owner's answer to each question that comes back. */
export async function withConsent<T>(
  context: Context,
  flags: LinkFlags,
  send: (consent: Consent) => Promise<T>,
): Promise<T> {
  const consent: Consent = { ceiling: flags.raiseCeiling ? 'raise' : undefined };
  for (;;) {
    try {
      return await send(consent);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { code, message, details } = error;
      if (code === 'confirmation_required' && !consent.confirm) {
        if (!flags.yes && !(await context.confirm(`${message} Share it?`)))
          throw new Refusal(code, `${message} Add --yes to share it.`, details);
        consent.confirm = String(details.data?.fingerprint);
      } else if (code === 'ceiling_too_low') {
        consent.ceiling = (await context.confirm(`${message} Raise it to ${details.data?.needed}?`)) ? 'raise' : 'keep';
        const remedy = `sharelet ceiling ${details.data?.name} ${details.data?.needed}`;
        if (consent.ceiling === 'keep')
          console.error(`${message} Runs will stop at the ceiling. To raise it: ${remedy}`);
      } else if (details.fields?.some(({ keyword }) => keyword === 'choice_needed')) {
        throw new Refusal(
          code,
          `${message}\nChoose with --fix, --choices, --folder, --hosts, --upload, --download or --open.`,
          details,
        );
      } else {
        throw error;
      }
    }
  }
}

function parseList(text: string): Json[] {
  const values = parseJson(text);
  if (!Array.isArray(values)) throw new Error(`The choices must be a JSON list, as in '["S","M"]'.`);
  return values;
}

function parseRange(text: string): { min?: number; max?: number } {
  const [, min, max] = /^\s*(-?\d+(?:\.\d+)?)?\s*\.\.\s*(-?\d+(?:\.\d+)?)?\s*$/.exec(text) ?? [];
  if (!min && !max) throw new Error(`"${text}" is not a range. Write 1..10, 0.5.. or ..100.`);
  return { min: min ? Number(min) : undefined, max: max ? Number(max) : undefined };
}
