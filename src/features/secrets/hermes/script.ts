import { builtPath } from '../../../platform/system/install.ts';

/** The variables that a Python script reads by name, through `os.environ` or `os.getenv`. */
export function variablesReadBy(script: string): string[] {
  const reads = script.matchAll(/\b(?:environ\s*\[|environ\.get\s*\(|getenv\s*\()\s*["'](\w+)["']/g);
  return Array.from(reads, ([, name = '']) => name);
}

/** Python that runs the script with these variables. Its lines stay as they are, for whoever approves it in Hermes. */
export function withVariables(script: string, variables: string[], redeem: string[]): string {
  const runner = JSON.stringify(builtPath('children', 'run_script.py'));
  const source = script.replace(/\\|"(?="|$)/g, '\\$&').replaceAll('\r', '\\r');
  const lists = [redeem, variables].map((list) => JSON.stringify(list)).join(', ');
  return `__import__("runpy").run_path(${runner})["run"](globals(), ${lists}, """\\\n${source}""")\n`;
}
