import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { normalHost, parseHost } from '../../../platform/contract/hosts.ts';
import { type Json, type Pointer, pointerKeys } from '../../../platform/contract/json.ts';
import type { InputAccess, InputProblem, InputRules } from '../contract/inputs.ts';
import { safeFileName } from '../files/names.ts';
import { possibleKinds } from './access-kinds.ts';

import { ANY, unionOf } from './members.ts';
import type { ToolSchema } from './tool-schema.ts';
import type { InputNode } from './tree.ts';

const MAX_NAMES_SUGGESTED = 12;

const cannot: Record<InputAccess['kind'], string> = {
  fixed: 'cannot be fixed on its own. Fix what holds it, or its properties',
  omitted: 'cannot be left out on its own',
  open: 'cannot be opened',
  choices: 'cannot be narrowed to a list',
  range: 'is not a number, so it takes no range',
  folder: 'is not free text, so it takes no folder',
  hosts: 'is not free text, so it takes no hosts',
  upload: 'is not free text, so it takes no upload',
  download: 'is not one path, so it gives no download',
};

/** What is wrong with each rule on its own. */
export function ruleProblems(tool: ToolSchema, rules: InputRules): InputProblem[] {
  function problemAt(pointer: Pointer, access: InputAccess | undefined): InputProblem | undefined {
    const problem = (code: InputProblem['code'], says: string): InputProblem => problemOf({ pointer, code, says });
    if (!/^(\/|$)/.test(pointer)) return problem('unknown_input', `is not a pointer. Write /${pointer}`);
    const keys = pointerKeys(pointer);
    let node = tool.tree;
    for (const key of keys) {
      const child = node.children.get(key);
      if (!child) return problem('unknown_input', `is not an input of this tool${suggestion(node)}`);
      node = child;
    }
    if (!access) return undefined;
    const whole = Object.keys(rules).find(
      (other) => pointer.startsWith(`${other}/`) && /fixed|omitted|choices/.test(rules[other]?.access?.kind ?? ''),
    );
    if (whole) return problem('invalid_rule', `lies within ${whole}, whose rule decides its whole value`);
    if (!possibleKinds(node, keys.at(-1)).includes(access.kind)) return problem('invalid_rule', cannot[access.kind]);
    const fault = faultIn(access, node);
    return fault ? problem('invalid_rule', fault) : undefined;
  }

  function faultIn(access: InputAccess, node: InputNode): string | undefined {
    switch (access.kind) {
      case 'fixed':
        return misfitOf(access.value, node, 'its fixed value');
      case 'choices':
        return access.values.map((value, index) => misfitOf(value, node, `choice ${index + 1}`)).find(Boolean);
      case 'range':
        if (access.min === undefined && access.max === undefined) return 'needs a least or a greatest value';
        return Number(access.min) > Number(access.max) ? 'has a range that ends before it starts' : undefined;
      case 'folder':
        return isAbsolute(access.path) ? undefined : `needs the full path of its folder, not "${access.path}"`;
      case 'hosts': {
        const wrong = access.hosts.find((host) => !normalHost(host));
        return wrong && notAHost(wrong);
      }
      case 'download':
        return safeFileName(access.fileName) === access.fileName
          ? undefined
          : 'needs a plain file name, such as report.csv';
      default:
        return undefined;
    }
  }

  /** Never quotes the value, which may be a secret. */
  function misfitOf(value: Json, node: InputNode, which: string): string | undefined {
    const [field] = tool.errorsIn(unionOf(node.sources), value);
    const allowed = field?.params?.allowedValues ? ` ${JSON.stringify(field.params.allowedValues)}` : '';
    return field && `does not take ${which}: ${field.pointer || 'it'} ${field.message}${allowed}`;
  }

  return Object.entries(rules).flatMap(([pointer, { access }]) => problemAt(pointer, access) ?? []);
}

/** For rules that are being made. A link outlives its folder being away, as on a drive that is unplugged. */
export function missingFolders(rules: InputRules): InputProblem[] {
  return Object.entries(rules).flatMap(([pointer, { access }]) =>
    access?.kind === 'folder' && isAbsolute(access.path) && !isFolder(access.path)
      ? problemOf({ pointer, code: 'invalid_rule', says: `is kept to ${access.path}, which is not a folder` })
      : [],
  );
}

/** For hosts that a link does not list yet. One that it already has, such as `*.com`, stays valid. */
export function refusedHosts(rules: InputRules, earlier: InputRules): InputProblem[] {
  const hostsOf = (access?: InputAccess): string[] => (access?.kind === 'hosts' ? access.hosts : []);
  return Object.entries(rules).flatMap(([pointer, { access }]) => {
    const kept = hostsOf(earlier[pointer]?.access).map(normalHost);
    // `ruleProblems` reports what is no host at all.
    const wrong = hostsOf(access).find(
      (host) => normalHost(host) && !parseHost(host) && !kept.includes(normalHost(host)),
    );
    return wrong ? problemOf({ pointer, code: 'invalid_rule', says: notAHost(wrong) }) : [];
  });
}

function notAHost(typed: string): string {
  return `lists "${typed}", which is not a host. Write example.com, *.example.com or example.com:8080`;
}

export function problemOf({ pointer, code, says }: Omit<InputProblem, 'message'> & { says: string }): InputProblem {
  return { pointer, code, message: `${pointer || "The tool's input"} ${says}.` };
}

function suggestion({ children }: InputNode): string {
  const names = [...children.keys()].slice(0, MAX_NAMES_SUGGESTED).map((key) => (key === ANY ? '* (any item)' : key));
  return names.length > 0 ? `. At that level it has ${names.join(', ')}` : '';
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
