import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import which from 'which';
import { causeOf, Unreachable } from '../problems.ts';

/** The macOS app does not put its command on the PATH. */
const macApp = '/Applications/Tailscale.app/Contents/MacOS/Tailscale';

/** Without this, the macOS app opens its window when launchd has started us, and never answers. */
export const tailscaleEnv = (): NodeJS.ProcessEnv => ({ ...process.env, TAILSCALE_BE_CLI: '1' });

export async function findTailscale(): Promise<string | undefined> {
  const chosen = process.env.SHARELET_TAILSCALE;
  for (const name of chosen ? [chosen] : ['tailscale', macApp]) {
    const file = await which(name, { nothrow: true });
    if (file) return file;
  }
  return undefined;
}

/** Runs a command that only reports, with `--json`. */
export async function askTailscale<T>(file: string, args: string[], signal: AbortSignal): Promise<T> {
  try {
    const options = { env: tailscaleEnv(), signal, timeout: 15_000, maxBuffer: 64 * 1024 * 1024, windowsHide: true };
    return JSON.parse((await promisify(execFile)(file, [...args, '--json'], options)).stdout) ?? {};
  } catch (error) {
    throw new Unreachable('tailscale_stopped', (error as { stderr?: string }).stderr?.trim() || causeOf(error));
  }
}
