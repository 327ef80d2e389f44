/** A place in a config value that stands for something kept elsewhere. */
export interface Reference {
  /** `place` is a folder or separator that the editor knows, such as `workspaceFolder`. */
  kind: 'variable' | 'input' | 'file' | 'place';
  name: string;
  fallback?: string;
  /** As it is written in the file. */
  text: string;
}

const variable = String.raw`[A-Za-z_]\w*`;
const fallback = '(?::-(?<fallback>[^{}]*))?';

const forms = {
  place: ['place', String.raw`\$\{(?<name>userHome|workspace(?:Folder|Root|FolderBasename)|pathSeparator|/)\}`],
  env: ['variable', String.raw`\$\{env:(?<name>[^{}:]+)${fallback}\}`],
  input: ['input', String.raw`\$\{input:(?<name>[^{}]+)\}`],
  // Only the editor could work these out, so the owner is asked.
  editorValue: ['input', String.raw`\$\{(?<name>(?:config|command|workspaceFolder):[^{}]+)\}`],
  file: ['file', String.raw`\$\{file:(?<name>[^{}]+)\}`],
  plain: ['variable', String.raw`\$\{(?<name>${variable})${fallback}\}`],
  bare: ['variable', String.raw`\$(?<name>${variable})`],
  percent: ['variable', `%(?<name>${variable})%`],
  openEnv: ['variable', String.raw`\{env:(?<name>[^{}]+)\}`],
  openFile: ['file', String.raw`\{file:(?<name>[^{}]+)\}`],
} as const;

const editor = ['place', 'env', 'input', 'editorValue', 'file'] as const;

const syntaxes = {
  literal: [],
  editor,
  braces: [...editor, 'plain'],
  gemini: [...editor, 'plain', 'bare', ...(process.platform === 'win32' ? (['percent'] as const) : [])],
  opencode: ['openEnv', 'openFile'],
} as const satisfies Record<string, readonly (keyof typeof forms)[]>;

export type Syntax = keyof typeof syntaxes;

/** Replaces each reference once: what a reference stands for is never searched for more. */
export function replaceReferences(text: string, syntax: Syntax, replace: (reference: Reference) => string): string {
  const known = syntaxes[syntax].map((form) => forms[form]);
  if (known.length === 0) return text;
  const anyForm = new RegExp(known.map(([, pattern]) => pattern.replace(/\?<\w+>/g, '?:')).join('|'), 'g');
  return text.replace(anyForm, (found) => {
    for (const [kind, pattern] of known) {
      const groups = new RegExp(`^${pattern}$`).exec(found)?.groups;
      if (groups?.name) return replace({ kind, name: groups.name, fallback: groups.fallback, text: found });
    }
    return found;
  });
}
