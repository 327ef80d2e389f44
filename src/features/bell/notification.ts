import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const WINDOWS_BALLOON = `
  Add-Type -AssemblyName System.Windows.Forms, System.Drawing
  $icon = New-Object System.Windows.Forms.NotifyIcon -Property @{Icon = [System.Drawing.SystemIcons]::Information; Visible = $true}
  $icon.ShowBalloonTip(5000, 'Sharelet', $env:SHARELET_NOTICE, 'Info'); Start-Sleep 6; $icon.Dispose()`;

/** The text travels as an argument or a variable, never as part of a script. */
function commandFor(text: string, withSound: boolean): [string, string[]] {
  if (process.platform === 'win32')
    return ['powershell', ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_BALLOON]];
  if (process.platform === 'darwin') {
    const show = `display notification (item 1 of argv) with title "Sharelet"${withSound ? ' sound name "Glass"' : ''}`;
    return ['osascript', ['-e', 'on run argv', '-e', show, '-e', 'end run', '--', text]];
  }
  // notify-send reads backslash escapes, and notification servers read markup.
  const body = text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const hint = withSound ? 'string:sound-name:message-new-instant' : 'boolean:suppress-sound:true';
  return ['notify-send', ['--app-name=Sharelet', `--hint=${hint}`, '--', 'Sharelet', body]];
}

/** Shows a notification through the system's own program. Rejects if that is missing or fails. */
export async function notifyDesktop(text: string, withSound: boolean): Promise<void> {
  const env = { ...process.env, SHARELET_NOTICE: text };
  await promisify(execFile)(...commandFor(text, withSound), { env, timeout: 15_000, windowsHide: true });
}
